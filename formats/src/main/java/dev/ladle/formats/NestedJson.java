package dev.ladle.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.rows.Vector;

/** Gives the values of a nested column as JSON text. */
public final class NestedJson {
  private static final Gson JSON =
      new GsonBuilder().serializeNulls().disableHtmlEscaping().create();

  private NestedJson() {}

  public static void add(JsonElement value, Vector into) {
    if (value.isJsonNull()) {
      into.addNull();
    } else {
      into.addBytes(JSON.toJson(value).getBytes(UTF_8));
    }
  }

  /** Returns the one value of a vector. JSON has no number for NaN and the infinities. */
  public static JsonElement of(Vector value) {
    if (value.isNull(0)) {
      return JsonNull.INSTANCE;
    }
    String text = ValuePrinter.show(value, 0);
    return switch (value.type().kind()) {
      case BOOLEAN -> new JsonPrimitive(value.value(0) != 0);
      case TINYINT, SMALLINT, INT, BIGINT, FLOAT, DOUBLE, DECIMAL ->
          Character.isDigit(text.charAt(text.length() - 1))
              ? JsonParser.parseString(text)
              : new JsonPrimitive(text);
      default -> new JsonPrimitive(text);
    };
  }

  /** Returns the key of a map as the name of a member. */
  public static String name(JsonElement key) {
    return key.isJsonPrimitive() ? key.getAsString() : key.toString();
  }
}
