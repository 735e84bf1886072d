package example;

import com.google.gson.JsonObject;

public final class Reverse {
    private Reverse() {}

    public static JsonObject main(JsonObject params) {
        String text = params.has("text") ? params.get("text").getAsString() : "";
        JsonObject result = new JsonObject();
        result.addProperty("text", new StringBuilder(text).reverse().toString());
        return result;
    }
}
