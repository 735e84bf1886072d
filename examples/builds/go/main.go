// Checksum is a function that is compiled before it is deployed, so that it
// starts at once. It speaks OpenWhisk's ActionLoop protocol: requests come on
// stdin, and each answer is a line on file descriptor 3.
package main

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
)

type request struct {
	Value struct {
		Text string `json:"text"`
	} `json:"value"`
}

func main() {
	if err := serve(json.NewDecoder(os.Stdin), json.NewEncoder(os.NewFile(3, "answers"))); err != nil {
		log.Fatal(err)
	}
}

func serve(requests *json.Decoder, answers *json.Encoder) error {
	if os.Getenv("__OW_WAIT_FOR_ACK") != "" {
		if err := answers.Encode(map[string]bool{"ok": true}); err != nil {
			return err
		}
	}
	for {
		var message json.RawMessage
		if err := requests.Decode(&message); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := answers.Encode(answer(message)); err != nil {
			return err
		}
	}
}

func answer(message json.RawMessage) map[string]string {
	var r request
	if err := json.Unmarshal(message, &r); err != nil {
		return map[string]string{"error": err.Error()}
	}
	return map[string]string{"sha256": fmt.Sprintf("%x", sha256.Sum256([]byte(r.Value.Text)))}
}
