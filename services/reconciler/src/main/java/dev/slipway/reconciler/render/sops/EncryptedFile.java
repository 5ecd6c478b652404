package dev.slipway.reconciler.render.sops;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.reconciler.render.manifest.ManifestParser;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.source.SourceLimits;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;

/**
 * An encrypted file, with every recipient but those of age taken out. Left in, they would make sops
 * call whichever Vault or cloud the file names, with this machine's identity.
 *
 * @param format as sops names it
 */
record EncryptedFile(String format, String text) {
  private static final String SECTION = "sops";
  private static final Pattern ENCRYPTED =
      Pattern.compile("(?m)(^\\s*|[{,]\\s*)\"?(sops_)?mac\"?\\s*[:=]\\s*[\"']?ENC\\[AES256_GCM,");
  private static final Pattern DOTENV = Pattern.compile("(?m)^sops_mac=");
  private static final List<String> KEPT =
      List.of(
          "age",
          "shamir_threshold",
          "lastmodified",
          "mac",
          "mac_only_encrypted",
          "version",
          "encrypted_comment_regex",
          "unencrypted_comment_regex",
          "encrypted_regex",
          "encrypted_suffix",
          "unencrypted_regex",
          "unencrypted_suffix");
  private static final Pattern KEPT_IN_DOTENV =
      Pattern.compile(
          "sops_((key_groups__list_\\d+__map_)?age__list_\\d+__map_(enc|recipient)|"
              + String.join("|", KEPT)
              + ")=.*");

  static boolean isEncrypted(byte[] content) {
    String text = new String(content, StandardCharsets.ISO_8859_1);
    return text.contains("ENC[AES256_GCM,") && ENCRYPTED.matcher(text).find();
  }

  static EncryptedFile of(String file, byte[] content, SourceLimits limits) {
    String text = new String(content, UTF_8).replaceFirst("^\uFEFF", "");
    if (DOTENV.matcher(text).find()) {
      return new EncryptedFile(
          "dotenv",
          text.lines()
              .filter(line -> !line.startsWith("sops_") || KEPT_IN_DOTENV.matcher(line).matches())
              .collect(joining("\n", "", "\n")));
    }
    List<JsonNode> documents = ManifestParser.documents(file, content, limits);
    if (documents.isEmpty()
        || !documents.stream().allMatch(each -> each.path(SECTION).has("mac"))) {
      throw SourceException.invalid(
          file + " is encrypted only in part; encrypt the whole file with sops");
    }
    JsonNode section = onlyAge(documents.get(0).path(SECTION));
    if (!text.stripLeading().startsWith("{")) {
      String encrypted = withSection(text, section);
      // An alias or a merge key could bring a section back in.
      if (!ManifestParser.documents(file, encrypted.getBytes(UTF_8), limits).stream()
          .allMatch(each -> section.equals(each.get(SECTION)))) {
        throw SourceException.invalid(file + " has a sops section that sops did not write");
      }
      return new EncryptedFile("yaml", encrypted);
    }
    ObjectNode json = documents.get(0).deepCopy();
    json.properties().removeIf(field -> field.getKey().equalsIgnoreCase(SECTION));
    return new EncryptedFile("json", Json.text(json.set(SECTION, section)));
  }

  private static ObjectNode onlyAge(JsonNode section) {
    ObjectNode kept = section.<ObjectNode>deepCopy().retain(KEPT);
    for (JsonNode group : section.path("key_groups")) {
      kept.withArrayProperty("key_groups").addObject().set("age", group.get("age"));
    }
    return kept;
  }

  // The text around the section stays as it is: the MAC covers the values as sops reads them, and
  // comments may say which of them are encrypted.
  private static String withSection(String text, JsonNode section) {
    LoaderOptions reading = new LoaderOptions();
    reading.setCodePointLimit(Integer.MAX_VALUE);
    StringBuilder out = new StringBuilder();
    int done = 0;
    for (Node document : new Yaml(reading).composeAll(new StringReader(text))) {
      for (NodeTuple field :
          document instanceof MappingNode fields ? fields.getValue() : List.<NodeTuple>of()) {
        if (field.getKeyNode() instanceof ScalarNode key && key.getValue().equals(SECTION)) {
          int start = text.offsetByCodePoints(0, key.getStartMark().getIndex());
          int end = text.offsetByCodePoints(0, field.getValueNode().getEndMark().getIndex());
          out.append(text, done, start)
              .append(SECTION + ": ")
              .append(Json.text(section))
              .append('\n');
          done = Math.max(start, end);
        }
      }
    }
    return out.append(text, done, text.length()).toString();
  }
}
