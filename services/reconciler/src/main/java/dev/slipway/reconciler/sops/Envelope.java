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
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.DumperOptions;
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
      return new Envelope("yaml", withSection(text, section));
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

  // The MAC covers the values as sops reads them, so each keeps its spelling.
  private static String withSection(String text, JsonNode section) {
    LoaderOptions reading = new LoaderOptions();
    reading.setCodePointLimit(Integer.MAX_VALUE);
    DumperOptions writing = new DumperOptions();
    writing.setExplicitStart(true);
    writing.setSplitLines(false);
    Yaml yaml = new Yaml(reading, writing);
    List<Node> documents = new ArrayList<>();
    yaml.composeAll(new StringReader(text)).forEach(documents::add);
    StringWriter out = new StringWriter();
    for (Node document : documents) {
      if (document instanceof MappingNode fields) {
        String replacement = Json.text(Map.of(SECTION, section));
        List<NodeTuple> kept = new ArrayList<>(fields.getValue());
        kept.removeIf(
            field ->
                field.getKeyNode() instanceof ScalarNode key && key.getValue().equals(SECTION));
        kept.addAll(((MappingNode) yaml.compose(new StringReader(replacement))).getValue());
        fields.setValue(kept);
        yaml.serialize(fields, out);
      }
    }
    return out.toString();
  }
}
