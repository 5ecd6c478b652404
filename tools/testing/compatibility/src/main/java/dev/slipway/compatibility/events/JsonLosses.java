package dev.slipway.compatibility.events;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds what a JSON value has lost or changed since an earlier one. New fields are allowed. */
public final class JsonLosses {
  private JsonLosses() {}

  public static List<String> between(JsonNode earlier, JsonNode later) {
    return at("", earlier, later).toList();
  }

  private static Stream<String> at(String pointer, JsonNode earlier, JsonNode later) {
    if (later.isMissingNode()) {
      return Stream.of(pointer + " is lost");
    }
    if (earlier.isObject() && later.isObject()) {
      return earlier
          .propertyStream()
          .flatMap(
              field ->
                  at(pointer + "/" + field.getKey(), field.getValue(), later.path(field.getKey())));
    }
    if (earlier.isArray() && later.isArray() && earlier.size() == later.size()) {
      return IntStream.range(0, earlier.size())
          .boxed()
          .flatMap(i -> at(pointer + "/" + i, earlier.get(i), later.get(i)));
    }
    boolean same =
        (earlier.isNumber() && later.isNumber())
            ? earlier.decimalValue().compareTo(later.decimalValue()) == 0
            : earlier.equals(later);
    return same ? Stream.empty() : Stream.of(pointer + " was " + earlier + ", and is " + later);
  }
}
