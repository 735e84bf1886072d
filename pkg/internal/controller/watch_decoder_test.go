package controller

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
)

func TestWatchDecoderTellsResourcesFromErrors(t *testing.T) {
	body := io.NopCloser(strings.NewReader(`
		{"type":"ADDED","object":{"apiVersion":"wskctl.dev/v1alpha1","kind":"Rule","metadata":{"name":"r"}}}
		{"type":"BOOKMARK","object":{"kind":"Rule","metadata":{"resourceVersion":"7"}}}
		{"type":"ERROR","object":{"kind":"Status","status":"Failure","reason":"Expired","code":410}}
		{"type":"MODIFIED","object":{"metad`))
	decoder := watchDecoder{body, json.NewDecoder(body), &v1alpha1.Rule{}}

	eventType, obj, err := decoder.Decode()
	require.NoError(t, err)
	assert.Equal(t, watch.Added, eventType)
	assert.Equal(t, &v1alpha1.Rule{ObjectMeta: metav1.ObjectMeta{Name: "r"}}, obj)

	eventType, obj, err = decoder.Decode()
	require.NoError(t, err)
	assert.Equal(t, watch.Bookmark, eventType)
	assert.Equal(t, &v1alpha1.Rule{ObjectMeta: metav1.ObjectMeta{ResourceVersion: "7"}}, obj)

	eventType, obj, err = decoder.Decode()
	require.NoError(t, err)
	assert.Equal(t, watch.Error, eventType)
	assert.True(t, apierrors.IsResourceExpired(apierrors.FromObject(obj)), "the informer must list again")

	_, _, err = decoder.Decode()
	assert.Equal(t, io.ErrUnexpectedEOF, err, "the watcher takes only this very error for a closed connection")
}
