package dev.slipway.reconciler.render;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.helm.render.ChartRelease;
import dev.slipway.helm.render.ChartRenderer;
import dev.slipway.helm.render.ClusterInputs;
import dev.slipway.helm.render.RenderFailure;
import dev.slipway.helm.render.RenderedChart;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.KubeApi;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.kube.watch.WatchSelector;
import dev.slipway.model.Digests;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.reconciler.render.manifest.ManifestParser;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.source.SourcePrograms;
import dev.slipway.reconciler.source.git.CommitTree;
import dev.slipway.reconciler.status.SourceReason;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Renders a chart for one Application. */
final class ApplicationChart {

  private static final int RENDERING_ID_LENGTH = 12;

  /** {@code files} identifies the chart's files. */
  private record Inputs(
      Object files,
      String name,
      String namespace,
      ObjectNode values,
      String clusterUid,
      @Nullable String account,
      String renewal) {}

  private record SharingKey(
      String tenant,
      Object files,
      String version,
      String name,
      String namespace,
      ObjectNode values) {}

  private final RenderRequest request;
  private final SourcePrograms programs;
  private final Inputs inputs;
  private final KubeApi cluster;
  private final KubeApi asApplication;
  private @Nullable Boolean installedByHelm;

  ApplicationChart(
      RenderRequest request,
      SourcePrograms programs,
      Object files,
      @Nullable String releaseName,
      ObjectNode values) {
    if (request.access() instanceof ClusterAccess.Denied denied) {
      throw new SourceException(
          SourceReason.WAITING_FOR_CLUSTER, denied.message(), denied.obstacle().advice());
    }
    ClusterAccess.Granted access = (ClusterAccess.Granted) request.access();
    ApplicationSpec spec = request.spec();
    this.request = request;
    this.programs = programs;
    this.inputs =
        new Inputs(
            files,
            requireNonNullElse(releaseName, request.application().name()),
            spec.targetNamespace(),
            values,
            access.clusterUid(),
            spec.serviceAccountName(),
            request.installation().renewal());
    this.cluster = new KubeApi(access.client());
    this.asApplication = cluster.as(spec.targetNamespace(), spec.serviceAccountName());
  }

  /** The last rendering, if its files are the same and the cluster gives the same answers. */
  Optional<RenderedSource> unchanged(Predicate<CommitTree.Reads> sameFiles) {
    return orWait(
        () ->
            request
                .previousFrom(inputs)
                .filter(last -> sameFiles.test(last.reads()))
                .filter(last -> requireNonNull(last.chart()).upgrade() == upgrades(last.digest()))
                .filter(last -> requireNonNull(last.cluster()).stillHold(asApplication)));
  }

  Record sharingKey(String version) {
    return new SharingKey(
        request.application().namespace(),
        inputs.files(),
        version,
        inputs.name(),
        inputs.namespace(),
        inputs.values());
  }

  /**
   * Another Application's rendering of the same chart and values, if this cluster would get the
   * same.
   */
  Optional<RenderedSource> borrowed(RenderedSource other) {
    ClusterInputs read = requireNonNull(other.cluster());
    Rendering.Chart chart = requireNonNull(other.chart());
    return orWait(
        () ->
            read.isPortable()
                    && chart.renewal().isEmpty()
                    && inputs.renewal().isEmpty()
                    && chart.upgrade() == upgrades(other.digest())
                    && read.stillHold(asApplication)
                ? Optional.of(
                    new RenderedSource(
                        inputs, other.reads(), read, other.manifests(), other.digest(), chart))
                : Optional.empty());
  }

  RenderedSource render(Path chart, Map<String, String> valuesFiles, CommitTree.Reads reads) {
    boolean regenerate = request.installation().renewing();
    ChartRelease release =
        new ChartRelease(
            inputs.name(),
            inputs.namespace(),
            valuesFiles,
            inputs.values(),
            List.of(),
            markedAs(OwnerMark.of(request.application(), "").name()),
            this::upgrades,
            false,
            regenerate);
    RenderedChart rendered;
    try {
      rendered =
          orWait(
              () ->
                  ChartRenderer.render(
                      programs.helm(), programs.folder(), chart, release, asApplication, Set.of()));
    } catch (RenderFailure e) {
      throw new SourceException(
          SourceReason.RENDER_FAILED, "helm template failed: " + e.getMessage());
    } catch (IllegalArgumentException e) {
      throw SourceException.invalid(ErrorMessages.describe(e));
    }
    String id =
        Digests.of(List.of(rendered.digest(), inputs.renewal())).substring(0, RENDERING_ID_LENGTH);
    ManifestParser manifests = new ManifestParser(programs.limits());
    Stream.concat(rendered.crds().stream(), rendered.withLastingNames().stream())
        .forEach(object -> manifests.addRendered(object, id));
    return new RenderedSource(
        inputs,
        reads,
        rendered.inputs(),
        manifests.list(),
        rendered.digest(),
        new Rendering.Chart(
            rendered.upgrade(),
            inputs.renewal(),
            regenerate,
            rendered.derivations(),
            rendered.lookedUp()));
  }

  private static Predicate<JsonNode> markedAs(String application) {
    return live -> OwnerMark.of(live).name().equals(application);
  }

  private boolean upgrades(String digest) {
    return request
        .installation()
        .upgrades(RenderedSource.digestIn(inputs.namespace(), digest), this::installedByHelm);
  }

  /** Whether Helm has a release of this name. If so, the chart's install hooks have already run. */
  private boolean installedByHelm() {
    if (installedByHelm == null) {
      String query =
          WatchSelector.labelQuery(ChartRelease.recordLabels(inputs.name()) + ",status=deployed");
      installedByHelm =
          ApiFailure.tolerating(
                  ApiFailure::forbidden,
                  () -> !cluster.list(ResourceType.SECRET, inputs.namespace(), query).isEmpty())
              .orElse(false);
    }
    return installedByHelm;
  }

  private <T> T orWait(Supplier<T> asking) {
    try {
      return asking.get();
    } catch (ApiFailure failure) {
      throw new SourceException(
          SourceReason.WAITING_FOR_CLUSTER,
          "The chart needs an answer of the cluster %s: %s"
              .formatted(request.spec().clusterRef(), failure.message()));
    }
  }
}
