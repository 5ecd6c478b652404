package dev.slipway.addons.release;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.addons.cluster.Target;
import dev.slipway.helm.render.ChartRelease;
import dev.slipway.helm.render.RenderedObject;
import dev.slipway.kube.apply.DesiredObject;
import dev.slipway.kube.fields.FieldManager;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.kube.fields.SyncOption;
import dev.slipway.kube.health.Health;
import dev.slipway.model.preview.Preview;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The objects of a chart's {@code crds/} folders. Helm installs them, and never upgrades them. */
record CrdFolder(Target target, Note note, List<RenderedObject> crds) {

  List<Preview.Change> changes() {
    return outdated().stream()
        .map(this::nameOf)
        .map(
            name ->
                new Preview.Change(
                    target.id(name).ref(),
                    target.read(name).isPresent() ? Preview.Impact.UPDATE : Preview.Impact.CREATE,
                    "it is in crds/, and goes first",
                    null))
        .toList();
  }

  boolean contains(ObjectName object) {
    return crds.stream().anyMatch(crd -> target.id(nameOf(crd)).equals(target.id(object)));
  }

  /** Why a CRD of the chart's {@code crds/} cannot be upgraded; empty if all can. */
  Optional<String> storedVersionDropped() {
    for (RenderedObject crd : crds) {
      Set<String> versions =
          crd.content()
              .at("/spec/versions")
              .valueStream()
              .map(version -> version.path("name").asText())
              .collect(toSet());
      Optional<String> dropped =
          target.read(nameOf(crd)).filter(this::mayUpgrade).stream()
              .flatMap(live -> live.at("/status/storedVersions").valueStream())
              .map(JsonNode::asText)
              .filter(version -> !versions.contains(version))
              .findFirst();
      if (dropped.isPresent()) {
        return Optional.of(
            target.describe(nameOf(crd))
                + " may have objects stored as "
                + dropped.get()
                + ", which the chart's version of it drops");
      }
    }
    return Optional.empty();
  }

  /** Returns one that is not established yet, if there is one. */
  Optional<ObjectName> upgrade(Runnable beforeWriting) {
    for (RenderedObject crd : outdated()) {
      beforeWriting.run();
      target.writer(FieldManager.HELM).apply(wanted(crd));
    }
    return crds.stream()
        .map(this::nameOf)
        .filter(
            name ->
                name.id().isDefinition()
                    && target.read(name).filter(live -> Health.of(live).healthy()).isEmpty())
        .findFirst();
  }

  private List<RenderedObject> outdated() {
    return crds.stream()
        .filter(crd -> nameOf(crd).id().isDefinition())
        .filter(
            crd ->
                target
                    .read(nameOf(crd))
                    .map(
                        live ->
                            mayUpgrade(live)
                                && target.writer(FieldManager.HELM).differs(wanted(crd), live))
                    .orElse(true))
        .toList();
  }

  /** Not if another release or an Application looks after it. */
  private boolean mayUpgrade(JsonNode crd) {
    return crd.at("/metadata/annotations")
            .path(ChartRelease.NAME_ANNOTATION)
            .asText(note.name)
            .equals(note.name)
        && OwnerMark.of(crd).uid().isEmpty()
        && !SyncOption.SKIP.isIn(crd);
  }

  private DesiredObject wanted(RenderedObject crd) {
    return target.wanted(nameOf(crd), crd.content(), unmarked -> {}, List.of());
  }

  private ObjectName nameOf(RenderedObject crd) {
    return ObjectName.of(crd.content(), note.namespace);
  }
}
