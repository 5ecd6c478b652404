package dev.slipway.model.admission;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Default;
import dev.slipway.model.Field;
import dev.slipway.model.NotImplemented;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Checks a {@code v1} Secret, so that the management cluster has no cause to refuse it halfway
 * through a request.
 */
final class SecretCheck {
  private static final Pattern KEY = Pattern.compile("[-._a-zA-Z0-9]{1,253}");

  @NotImplemented("immutable")
  private record GivenSecret(
      String apiVersion,
      String kind,
      SubmittedMetadata metadata,
      @Default("\"Opaque\"") String type,
      Map<String, String> data,
      Map<String, String> stringData) {}

  private SecretCheck() {}

  static boolean isSecret(JsonNode document) {
    return "v1".equals(document.path("apiVersion").textValue())
        && "Secret".equals(document.path("kind").textValue());
  }

  static Optional<ValidDocument> check(ValidDocument.Origin origin, Channel channel, Field root) {
    return StructureCheck.bind(origin.document().content(), GivenSecret.class, root)
        .map(
            given -> {
              SubmittedMetadata metadata = given.metadata();
              metadata.check(channel, 253, root.at("metadata"));
              return new ValidDocument.PlainSecret(
                  metadata.key("Secret", channel),
                  origin,
                  metadata.labels(),
                  metadata.annotations(),
                  given.type(),
                  data(given, root));
            });
  }

  private static Map<String, String> data(GivenSecret given, Field root) {
    Map<String, String> data = new TreeMap<>();
    given
        .data()
        .forEach(
            (key, value) -> {
              Field field = checkKey(key, root.at("data"));
              try {
                data.put(
                    key,
                    Base64.getEncoder()
                        .encodeToString(
                            Base64.getDecoder().decode(value.replaceAll("[\r\n]", ""))));
              } catch (IllegalArgumentException e) {
                field.reject("must be base64; plain text goes under stringData");
              }
            });
    given
        .stringData()
        .forEach(
            (key, value) -> {
              checkKey(key, root.at("stringData"));
              data.put(key, Base64.getEncoder().encodeToString(value.getBytes(UTF_8)));
            });
    return data;
  }

  private static Field checkKey(String key, Field parent) {
    Field field = parent.at(key);
    field.require(
        KEY.matcher(key).matches(), "is not a valid key: use letters, digits, '-', '_' or '.'");
    return field;
  }
}
