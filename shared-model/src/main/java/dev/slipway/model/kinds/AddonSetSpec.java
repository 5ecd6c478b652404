package dev.slipway.model.kinds;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Default;
import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import dev.slipway.model.NotImplemented;
import dev.slipway.model.SetOnce;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Helm releases that a cluster needs before its applications. */
@NotImplemented({"calico", "openebs", "argocd"})
public record AddonSetSpec(@SetOnce String clusterRef, List<Release> releases)
    implements InCluster {

  /**
   * One Helm release.
   *
   * @param version left out, the newest is installed and then pinned in the status
   */
  @NotImplemented({"valuesFrom", "valuesYaml", "set"})
  public record Release(
      String name,
      String repository,
      String chart,
      @Nullable String version,
      @Default("\"default\"") String namespace,
      @Default("true") boolean createNamespace,
      @Default("\"10m\"") Duration timeout,
      @Default("{}") ObjectNode values,
      List<String> dependsOn,
      List<WaitFor> waitFor) {
    private static final int LONGEST_HELM_NAME = 53;

    void check(Field release) {
      Formats.dnsName(name, LONGEST_HELM_NAME, release.at("name"));
      Formats.url(repository, List.of("https", "http", "oci", "file"), release.at("repository"));
      Formats.objectName(chart, release.at("chart"));
      Formats.namespace(namespace, release.at("namespace"));
      Formats.positive(timeout, release.at("timeout"));
    }
  }

  /** An object that must exist and be healthy before its release counts as ready. */
  public record WaitFor(String kind, @Nullable String namespace, String name) {}

  @Override
  public void check(Field spec) {
    Formats.name(clusterRef, spec.at("clusterRef"));
    spec.at("releases").each(releases, Release::check);
  }
}
