package dev.slipway.reconciler.render;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.helm.chart.ChartFiles;
import dev.slipway.helm.render.ChartRelease;
import dev.slipway.helm.render.ChartRenderer;
import dev.slipway.helm.render.ClusterInputs;
import dev.slipway.helm.render.RenderFailure;
import dev.slipway.helm.render.RenderedChart;
import dev.slipway.helm.render.RenderedObject;
import dev.slipway.helm.run.Redaction;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.KubeApi;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.kube.watch.WatchSelector;
import dev.slipway.model.Digests;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.Exclusion;
import dev.slipway.model.kinds.application.Substitute;
import dev.slipway.model.kinds.application.Variables;
import dev.slipway.reconciler.render.manifest.ManifestParser;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.source.SourcePrograms;
import dev.slipway.reconciler.source.git.CommitTree;
import dev.slipway.reconciler.status.SourceReason;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Renders a chart for one Application. */
final class ApplicationChart {

  private static final int RENDERING_ID_LENGTH = 12;
  private static final Pattern TEMPLATE = Pattern.compile("templates/[-\\w./]++(:\\d++)?");

  /** {@code files} identifies the chart's files. */
  private record Inputs(
      Object files,
      String name,
      String namespace,
      Given given,
      String clusterUid,
      @Nullable String account,
      String renewal) {}

  private record SharingKey(
      String tenant, Object files, String version, String name, String namespace, Given given) {}

  /** What the spec and its Secrets give the chart. */
  private record Given(ObjectNode values, SecretInputs secrets, List<Exclusion> exclude) {
    @Override
    public String toString() {
      return "Given";
    }
  }

  private final RenderRequest request;
  private final SourcePrograms programs;
  private final Inputs inputs;
  private final KubeApi cluster;
  private final KubeApi asApplication;
  private final Set<String> secrets;

  /** The spec's values, before any variable is filled in. */
  private final ObjectNode declared;

  private @Nullable Boolean installedByHelm;

  ApplicationChart(
      RenderRequest request,
      SourcePrograms programs,
      Object files,
      @Nullable String releaseName,
      ObjectNode values,
      SecretInputs fromSecrets) {
    if (request.access() instanceof ClusterAccess.Denied denied) {
      throw new SourceException(
          SourceReason.WAITING_FOR_CLUSTER, denied.message(), denied.obstacle().advice());
    }
    ClusterAccess.Granted access = (ClusterAccess.Granted) request.access();
    ApplicationSpec spec = request.spec();
    this.request = request;
    this.programs = programs;
    this.secrets = new HashSet<>(fromSecrets.values());
    this.declared = values;
    ObjectNode substituted = values;
    if (spec.substitute() != null) {
      Variables variables = fromSecrets.with(spec.substitute());
      try {
        substituted = variables.expand(values);
      } catch (IllegalArgumentException e) {
        throw new SourceException(
            SourceReason.SUBSTITUTION_FAILED,
            "In the chart's values, " + e.getMessage(),
            "Check spec.substitute.");
      }
      secrets.addAll(variables.revealed());
    }
    this.inputs =
        new Inputs(
            files,
            requireNonNullElse(releaseName, request.application().name()),
            spec.targetNamespace(),
            new Given(substituted, fromSecrets, spec.exclusions()),
            access.clusterUid(),
            spec.serviceAccountName(),
            request.installation().renewal());
    this.cluster = new KubeApi(access.client(), access.confinement());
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
        inputs.given());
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
                        inputs,
                        other.reads(),
                        Map.of(),
                        read,
                        other.manifests(),
                        other.digest(),
                        chart,
                        other.secrets()))
                : Optional.empty());
  }

  RenderedSource render(Path chart, Map<String, String> valuesFiles, CommitTree.Reads reads) {
    boolean regenerate = request.installation().renewing();
    Given given = inputs.given();
    Map<String, String> allValues = new LinkedHashMap<>(valuesFiles);
    allValues.putAll(given.secrets().valuesFiles());
    ChartRelease release =
        new ChartRelease(
            inputs.name(),
            inputs.namespace(),
            allValues,
            given.values(),
            List.of(),
            markedAs(OwnerMark.of(request.application(), "").name()),
            output -> upgrades(digestOf(output)),
            false,
            regenerate);
    RenderedChart rendered;
    try {
      rendered =
          orWait(
              () ->
                  ChartRenderer.render(
                      programs.helm(), programs.folder(), chart, release, asApplication, secrets));
    } catch (RenderFailure e) {
      throw new SourceException(
          SourceReason.RENDER_FAILED,
          "helm template failed" + withheld(String.valueOf(e.getMessage())));
    } catch (IllegalArgumentException e) {
      throw SourceException.invalid(masked(ErrorMessages.describe(e)));
    }
    List<RenderedObject> objects =
        Stream.concat(rendered.crds().stream(), rendered.withLastingNames().stream()).toList();
    if (!secrets.isEmpty()) {
      SecretNames.refuse(
          objects.stream().<JsonNode>map(RenderedObject::content).toList(),
          secrets,
          () ->
              Stream.of(
                      Stream.of(
                          inputs.name(),
                          inputs.namespace(),
                          Json.text(declared),
                          Json.text(
                              Optional.ofNullable(request.spec().substitute())
                                  .map(Substitute::values)
                                  .orElse(Map.of()))),
                      valuesFiles.values().stream(),
                      ChartFiles.texts(chart))
                  .flatMap(texts -> texts));
    }
    String digest = digestOf(rendered.digest());
    String id = Digests.of(List.of(digest, inputs.renewal())).substring(0, RENDERING_ID_LENGTH);
    ManifestParser manifests = new ManifestParser(programs.limits(), given.exclude());
    // A template can make anything of a value, so any object may hold one.
    String salt = secrets.isEmpty() ? null : given.secrets().salt();
    try {
      objects.forEach(object -> manifests.addRendered(object, id, salt));
    } catch (SourceException e) {
      throw new SourceException(e.obstacle().withMessage(masked(e.obstacle().message())));
    }
    return new RenderedSource(
        inputs,
        reads,
        Map.of(),
        rendered.inputs(),
        manifests.list(),
        digest,
        new Rendering.Chart(
            rendered.upgrade(),
            inputs.renewal(),
            regenerate,
            rendered.derivations(),
            rendered.lookedUp()),
        Set.copyOf(secrets));
  }

  /** The digest to store for Helm's output. */
  private String digestOf(String output) {
    Given given = inputs.given();
    return given.secrets().salt().isEmpty() && given.exclude().isEmpty()
        ? output
        : Digests.of(List.of(output, given.secrets().salt(), given.exclude()));
  }

  /** With values from Secrets, only the place of Helm's error is told. */
  private String withheld(String error) {
    if (secrets.isEmpty()) {
      return ": " + error;
    }
    return TEMPLATE
            .matcher(error)
            .results()
            .findFirst()
            .map(place -> " in " + masked(place.group()))
            .orElse("")
        + "; its message is withheld, since it may quote a Secret's value";
  }

  private String masked(String message) {
    return secrets.isEmpty() ? message : new Redaction(secrets).masked(message);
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
              .formatted(
                  request.spec().clusterRef(),
                  failure.concernsWholeCluster() && cluster.confinement().isPresent()
                      ? "there is none"
                      : failure.message()));
    }
  }
}
