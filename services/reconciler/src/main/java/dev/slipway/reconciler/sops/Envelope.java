package dev.slipway.reconciler.sops;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.reconciler.manifest.Manifests;
import dev.slipway.reconciler.manifest.SourceFault;
import dev.slipway.reconciler.manifest.SourceLimits;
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
record Envelope(String format, String text) {
  private static final String SECTION = "sops";
  private static final Pattern SEALED =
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
    return text.contains("ENC[AES256_GCM,") && SEALED.matcher(text).find();
  }

  static Envelope of(String file, byte[] content, SourceLimits limits) {
    String text = new String(content, UTF_8).replaceFirst("^\uFEFF", "");
    if (DOTENV.matcher(text).find()) {
      return new Envelope(
          "dotenv",
          text.lines()
              .filter(line -> !line.startsWith("sops_") || KEPT_IN_DOTENV.matcher(line).matches())
              .collect(joining("\n", "", "\n")));
    }
    List<JsonNode> documents = Manifests.documents(file, content, limits);
    if (documents.isEmpty()
        || !documents.stream().allMatch(each -> each.path(SECTION).has("mac"))) {
      throw SourceFault.invalid(
          file + " is encrypted only in part; encrypt the whole file with sops");
    }
    JsonNode section = onlyAge(documents.get(0).path(SECTION));
    if (!text.stripLeading().startsWith("{")) {
      String sealed = withSection(text, section);
      // An alias or a merge key could bring a section back in.
      if (!Manifests.documents(file, sealed.getBytes(UTF_8), limits).stream()
          .allMatch(each -> section.equals(each.get(SECTION)))) {
        throw SourceFault.invalid(file + " has a sops section that sops did not write");
      }
      return new Envelope("yaml", sealed);
    }
    ObjectNode json = documents.get(0).deepCopy();
    json.properties().removeIf(field -> field.getKey().equalsIgnoreCase(SECTION));
    return new Envelope("json", Json.text(json.set(SECTION, section)));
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
