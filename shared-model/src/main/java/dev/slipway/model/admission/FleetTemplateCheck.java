package dev.slipway.model.admission;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Field;
import dev.slipway.model.Json;
import dev.slipway.model.Spec;
import dev.slipway.model.kinds.addon.AddonSetSpec;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.fleet.FleetSpec;
import dev.slipway.model.kinds.fleet.FleetTemplate;
import dev.slipway.model.kinds.fleet.Placeholders;
import java.util.List;

/**
 * Checks a Fleet's entries as the specs that they will become. What depends on a placeholder is
 * checked later, for each cluster.
 */
final class FleetTemplateCheck {
  private FleetTemplateCheck() {}

  static void check(FleetSpec fleet, Field spec) {
    if (fleet.versions() != null) {
      Field faults = Field.root();
      fleet.versions().check(faults);
      report(faults, Json.tree(fleet.versions()), spec.at("versions"));
    }
    ObjectNode addons = fleet.addonSet();
    if (addons != null) {
      Field field = spec.at("addonSet");
      checkEntry(addons, false, AddonSetSpec.class, field);
      List<String> applications = fleet.applications().stream().map(FleetTemplate::nameOf).toList();
      field
          .at("dependsOn")
          .require(
              addons
                  .path("dependsOn")
                  .valueStream()
                  .noneMatch(
                      other ->
                          other.path("kind").asText().equals("Application")
                              && applications.contains(other.path("name").asText())),
              "names one of the Fleet's Applications, and those wait for its add-ons");
      field
          .at("releases")
          .each(
              addons.path("releases").valueStream().toList(),
              (release, own) -> {
                own.at("version")
                    .require(
                        release.hasNonNull("version"),
                        "is required in a Fleet, so that every cluster gets the same chart");
                own.at("valuesYaml")
                    .require(
                        !Placeholders.anyIn(release.path("valuesYaml")),
                        "is text, and takes no placeholder; use values");
              });
    }
    spec.at("applications")
        .each(
            fleet.applications(),
            (application, field) -> {
              checkEntry(application, true, ApplicationSpec.class, field);
              field
                  .at("source")
                  .at("inline")
                  .require(
                      application.at("/source/inline").findParents("kind").stream()
                          .noneMatch(FleetTemplateCheck::holdsSecrets),
                      "must not hold a Secret in a Fleet; keep that in git, encrypted with SOPS");
            });
  }

  private static boolean holdsSecrets(JsonNode object) {
    return (SecretCheck.isSecret(object) && object.has("metadata"))
        || object.path("kind").asText().equals("SecretList");
  }

  private static void checkEntry(
      ObjectNode entry, boolean named, Class<? extends Spec> type, Field field) {
    field.at("clusterRef").require(!entry.has("clusterRef"), "is set by the Fleet; leave it out");
    Field faults = Field.root();
    StructureCheck.bind(FleetTemplate.specFor("any", entry, named), type, faults)
        .ifPresent(child -> child.check(faults));
    report(faults, entry, field);
  }

  /** Passes on the faults that no value could mend. */
  private static void report(Field faults, JsonNode entry, Field field) {
    Placeholders.check(entry, field);
    faults.faults().stream()
        .filter(
            fault ->
                fault.message().startsWith(StructureCheck.UNKNOWN_FIELD)
                    || !Placeholders.anyIn(entry.at(fault.pointer())))
        .forEach(field::reject);
  }
}
