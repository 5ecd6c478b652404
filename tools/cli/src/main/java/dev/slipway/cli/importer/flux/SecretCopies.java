package dev.slipway.cli.importer.flux;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.importer.DeclaredObject;
import dev.slipway.cli.importer.ImportFindings;
import dev.slipway.cli.importer.SpecNames;
import dev.slipway.model.Json;
import java.util.HashMap;
import java.util.Map;

/** Names the Secrets that the user has to copy to the management cluster, and tells the user. */
final class SecretCopies {
  private final String cluster;
  private final FluxIndex index;
  private final ImportFindings findings;
  private final SpecNames names = new SpecNames();
  private final Map<String, String> copies = new HashMap<>();

  SecretCopies(String cluster, FluxIndex index, ImportFindings findings) {
    this.cluster = cluster;
    this.index = index;
    this.findings = findings;
  }

  /** A reference to the copy of a Secret or ConfigMap. */
  ObjectNode copyOf(String kind, String namespace, String name) {
    String key = DeclaredObject.title(kind, namespace, name);
    // A component puts one file's Secret into many namespaces, and one copy serves them all.
    String identity =
        index
            .find(key)
            .map(
                found ->
                    found.file()
                        + name
                        + found.json().path("data")
                        + found.json().path("stringData"))
            .orElse(key);
    return Json.object()
        .put(
            "name",
            copies.computeIfAbsent(
                identity,
                unused -> {
                  String copy =
                      names.claim(
                          "Secret", cluster + "-" + name, cluster + "-" + namespace + "-" + name);
                  findings.note(
                      "Copy the data of %s to the management cluster, as the Secret %s. Slipway reads only that copy."
                          .formatted(key, copy));
                  return copy;
                }));
  }

  /** A reference to a Secret that the user writes by hand. */
  ObjectNode newSecret(String name) {
    return Json.object().put("name", names.claim("Secret", cluster + "-" + name));
  }
}
