package dev.slipway.promotion.fleet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Field;
import dev.slipway.model.Json;
import dev.slipway.model.Spec;
import dev.slipway.model.admission.StructureCheck;
import dev.slipway.model.kinds.addon.AddonSetSpec;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.fleet.FleetSpec;
import dev.slipway.model.kinds.fleet.FleetTemplate;
import dev.slipway.model.kinds.fleet.Placeholders;
import dev.slipway.model.kinds.refs.InCluster;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What a release asks of one cluster.
 *
 * @param children by {@link FleetChild#entry}, the AddonSet first
 * @param fault why it cannot be made; the cluster is then held
 */
record ClusterContent(
    FleetSpec.@Nullable Versions versions,
    Map<String, InCluster> children,
    @Nullable String fault) {
  static ClusterContent held(String fault) {
    return new ClusterContent(null, Map.of(), fault);
  }

  /** Fills the template for a cluster, and checks the result as admission would. */
  static ClusterContent of(FleetTemplate template, String cluster, FleetMember.Inputs inputs) {
    Placeholders values =
        new Placeholders(
            cluster, inputs.labels(), Placeholders.merged(template.values(), inputs.values()));
    Field spec = Field.root().at("spec");
    FleetSpec.Versions versions = null;
    if (template.versions() != null) {
      versions =
          bound(
                  values,
                  Json.tree(template.versions()),
                  FleetSpec.Versions.class,
                  FleetSpec.Versions::check,
                  spec.at("versions"))
              .orElse(null);
    }
    Map<String, InCluster> children = new LinkedHashMap<>();
    if (template.addonSet() != null) {
      bound(
              values,
              FleetTemplate.specFor(cluster, template.addonSet(), false),
              AddonSetSpec.class,
              Spec::check,
              spec.at("addonSet"))
          .ifPresent(addons -> children.put(FleetChild.ADDONS, addons));
    }
    spec.at("applications")
        .each(
            template.applications(),
            (entry, field) ->
                bound(
                        values,
                        FleetTemplate.specFor(cluster, entry, true),
                        ApplicationSpec.class,
                        Spec::check,
                        field)
                    .ifPresent(
                        application -> children.put(FleetTemplate.nameOf(entry), application)));
    spec.require(
        children.values().stream()
            .map(Json::tree)
            .flatMap(FleetTemplate::fileUrlsIn)
            .allMatch(url -> template.fileUrls().contains(url)),
        "takes a file:// URL from a placeholder; write it out");
    return spec.faults().stream()
        .findFirst()
        .map(fault -> held("The Fleet's " + fault.field() + " " + fault.message()))
        .orElse(new ClusterContent(versions, children, null));
  }

  /** With each source at the release's commit or version. */
  ClusterContent pinnedTo(Map<String, String> pins) {
    Map<String, InCluster> pinned = new LinkedHashMap<>(children);
    for (Map.Entry<String, InCluster> child : children.entrySet()) {
      if (child.getValue() instanceof ApplicationSpec application
          && application.source().inline().isEmpty()) {
        ApplicationSpec.Source source =
            FleetSources.pinned(application.source(), pins).orElse(null);
        if (source == null) {
          return held(
              "The source of " + child.getKey() + " had no revision when this release was made");
        }
        pinned.put(child.getKey(), application.withSource(source));
      }
    }
    return new ClusterContent(versions, pinned, fault);
  }

  ClusterContent withoutVersions() {
    return versions == null ? this : new ClusterContent(null, children, fault);
  }

  private static <T> Optional<T> bound(
      Placeholders values, JsonNode entry, Class<T> type, BiConsumer<T, Field> check, Field field) {
    JsonNode filled = values.fill(entry, field);
    Optional<T> bound =
        field.faults().isEmpty() ? StructureCheck.bind(filled, type, field) : Optional.empty();
    bound.ifPresent(found -> check.accept(found, field));
    return bound;
  }
}
