package dev.slipway.model.kinds.addon;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Default;
import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.addon.AddonSetSpec.Credentials;
import dev.slipway.model.kinds.addon.AddonSetSpec.Release;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An add-on that Slipway knows: it stands for releases, objects and waits. */
public sealed interface AddonSetPreset {
  String version();

  String repository();

  @Nullable Credentials credentialsSecretRef();

  String namespace();

  Duration timeout();

  List<SecretKeyRef> valuesFrom();

  /** They are laid over the preset's own. */
  ObjectNode values();

  /** The names of its releases, which {@code dependsOn} may use. */
  List<String> releaseNames();

  /** One of its releases, with the values that the spec gives. */
  default Release release(String name, String chart) {
    return release(name, chart, valuesFrom(), values());
  }

  private Release release(String name, String chart, List<SecretKeyRef> from, ObjectNode values) {
    return new Release(
        name,
        repository(),
        credentialsSecretRef(),
        chart,
        version(),
        namespace(),
        false,
        Map.of(),
        null,
        null,
        timeout(),
        from,
        null,
        values,
        Map.of(),
        List.of(),
        List.of());
  }

  /** One of its releases that takes no values. */
  default Release bareRelease(String name, String chart) {
    return release(name, chart, List.of(), Json.object());
  }

  /**
   * Calico, run by the Tigera operator.
   *
   * @param version the chart's version
   * @param repository where the chart is
   * @param namespace where it is installed; it is created if missing, and never deleted
   * @param timeout for each run of Helm, and each wait
   * @param valuesFrom keys of Secrets, each holding a values file
   * @param values laid over the preset's own values
   * @param podSubnets the ranges that Pods get addresses from; left out, the Cluster's
   */
  record Calico(
      String version,
      @Default("\"https://docs.tigera.io/calico/charts\"") String repository,
      @Nullable Credentials credentialsSecretRef,
      @Default("\"tigera-operator\"") String namespace,
      @Default("\"15m\"") Duration timeout,
      List<SecretKeyRef> valuesFrom,
      @Default("{}") ObjectNode values,
      List<String> podSubnets)
      implements AddonSetPreset {
    public static final String CRD_RELEASE = "calico-crds";
    public static final String RELEASE = "calico";
    public static final String CRD_CHART = "crd.projectcalico.org.v1";
    private static final Pattern WITHOUT_CRD_CHART =
        Pattern.compile("v?([0-2]\\.\\d+|3\\.([12]?\\d|3[01]))\\..*");

    @Override
    public List<String> releaseNames() {
      return List.of(CRD_RELEASE, RELEASE);
    }

    void check(Field calico) {
      release(RELEASE, CRD_CHART).check(calico);
      calico
          .at("version")
          .require(
              !WITHOUT_CRD_CHART.matcher(version).matches(),
              "must be v3.32.0 or later: an older Calico has no chart "
                  + CRD_CHART
                  + " for its CRDs; list an older one under releases");
      calico.at("podSubnets").each(podSubnets, Formats::cidr);
    }
  }

  /**
   * OpenEBS with its local host path engine alone.
   *
   * @param version the chart's version
   * @param repository where the chart is
   * @param namespace where it is installed; it is created if missing, and never deleted
   * @param timeout for each run of Helm, and each wait
   * @param valuesFrom keys of Secrets, each holding a values file
   * @param values laid over the preset's own values
   * @param retainStorageClass the name of a StorageClass whose volumes outlive their claims
   * @param basePath where on each node that class keeps its volumes
   */
  record OpenEbs(
      String version,
      @Default("\"https://openebs.github.io/openebs\"") String repository,
      @Nullable Credentials credentialsSecretRef,
      @Default("\"openebs\"") String namespace,
      @Default("\"10m\"") Duration timeout,
      List<SecretKeyRef> valuesFrom,
      @Default("{}") ObjectNode values,
      @Default("\"openebs-hostpath-retain\"") String retainStorageClass,
      @Default("\"/var/openebs/local\"") String basePath)
      implements AddonSetPreset {
    public static final String RELEASE = "openebs";
    private static final Pattern PATH = Pattern.compile("(/[-\\w][-.\\w]*+)++/?");

    @Override
    public List<String> releaseNames() {
      return List.of(RELEASE);
    }

    void check(Field openebs) {
      release(RELEASE, RELEASE).check(openebs);
      Formats.objectName(retainStorageClass, openebs.at("retainStorageClass"));
      openebs
          .at("retainStorageClass")
          .require(
              !retainStorageClass.equals("openebs-hostpath"),
              "must not be openebs-hostpath, which the chart makes");
      openebs
          .at("basePath")
          .require(
              PATH.matcher(basePath).matches(),
              "must be an absolute path of letters, digits, '-', '_' and '.', such as /var/openebs/local");
    }
  }

  /**
   * Argo CD, and the private git repository that it may read.
   *
   * @param version the chart's version
   * @param repository where the chart is
   * @param namespace where it is installed; it is created if missing, and never deleted
   * @param timeout for each run of Helm, and each wait
   * @param valuesFrom keys of Secrets, each holding a values file
   * @param values laid over the preset's own values
   */
  record ArgoCd(
      String version,
      @Default("\"https://argoproj.github.io/argo-helm\"") String repository,
      @Nullable Credentials credentialsSecretRef,
      @Default("\"argocd\"") String namespace,
      @Default("\"10m\"") Duration timeout,
      List<SecretKeyRef> valuesFrom,
      @Default("{}") ObjectNode values,
      @Nullable AddonSetGitRepository gitRepository)
      implements AddonSetPreset {
    public static final String RELEASE = "argocd";

    @Override
    public List<String> releaseNames() {
      return List.of(RELEASE);
    }

    void check(Field argocd) {
      release(RELEASE, RELEASE).check(argocd);
      if (gitRepository != null) {
        gitRepository.check(argocd.at("gitRepository"));
      }
    }
  }
}
