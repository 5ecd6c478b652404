package dev.slipway.talos.importer;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.InputLimits;
import dev.slipway.model.kinds.cluster.TalosRelease;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.Documents;
import dev.slipway.model.yaml.UnreadableText;
import dev.slipway.model.yaml.YamlWriter;
import dev.slipway.talos.config.ConfigDiff;
import dev.slipway.talos.config.MovedSettings;
import java.util.List;
import java.util.Optional;

/**
 * A running node, with the text of its config.
 *
 * @param source where the text is from, for messages
 */
public record ImportedNode(String address, String source, String text) {
  /** From a config file, or from what {@code talosctl get machineconfig -o yaml} prints. */
  public static ImportedNode read(String address, String source, byte[] file) {
    try {
      String text = Documents.text(file, InputLimits.DEFAULT);
      List<JsonNode> active =
          Documents.read(text).stream()
              .map(Document::content)
              .filter(
                  resource ->
                      resource
                              .at("/metadata/type")
                              .asText()
                              .equals("MachineConfigs.config.talos.dev")
                          && resource.at("/metadata/id").asText().equals("v1alpha1"))
              .map(resource -> resource.path("spec"))
              .toList();
      if (active.size() > 1) {
        throw new ImportRefused(
            source
                + " holds the configs of "
                + active.size()
                + " nodes; give each node a file of its own");
      }
      String config =
          active.stream()
              .map(spec -> spec.isTextual() ? spec.asText() : YamlWriter.write(spec))
              .findFirst()
              .orElse(text);
      var unused = Documents.read(config);
      return new ImportedNode(address, source, config);
    } catch (UnreadableText e) {
      // The parser's own words may quote a key.
      throw new ImportRefused(
          source + (e.isPastLimit() ? " is too large" : " is not valid YAML, at line " + e.line()));
    }
  }

  /** The Talos release that its installer's tag names. */
  Optional<TalosRelease> release() {
    String installer =
        MovedSettings.asV1alpha1(ConfigDiff.documentsOf(text).values())
            .at("/machine/install/image")
            .asText()
            .split("@", -1)[0];
    return TalosRelease.of(installer.substring(installer.lastIndexOf(':') + 1));
  }

  @Override
  public String toString() {
    return source;
  }
}
