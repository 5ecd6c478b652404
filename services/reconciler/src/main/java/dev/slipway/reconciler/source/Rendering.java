package dev.slipway.reconciler.source;

import dev.slipway.helm.generated.Derivation;
import dev.slipway.model.Digests;
import dev.slipway.reconciler.manifest.Manifest;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a source declares at one revision.
 *
 * @param sourceKey stands for the parts of the spec that it was made from
 * @param digest the same for every revision that declares the same; it is what a sync goes by
 * @param chart null unless the source is one
 */
public record Rendering(
    String sourceKey,
    String revision,
    String targetNamespace,
    List<Manifest> manifests,
    String digest,
    @Nullable Chart chart) {

  /**
   * How a chart was rendered.
   *
   * @param renewal see {@link Installation}
   * @param regenerated whether its generated values are to replace the live ones
   * @param lookedUp the values of the Secrets that it has read
   */
  public record Chart(
      boolean upgrade,
      String renewal,
      boolean regenerated,
      Map<String, Derivation> derivations,
      Set<String> lookedUp) {
    @Override
    public String toString() {
      return "Chart";
    }
  }

  /** For objects that stand in the spec, and so are known by its revision. */
  public Rendering(
      String sourceKey, String revision, String targetNamespace, List<Manifest> manifests) {
    this(
        sourceKey,
        revision,
        targetNamespace,
        manifests,
        Digests.of(List.of(revision, targetNamespace)),
        null);
  }

  /** Whether a plan of one serves for the other. A chart's generated values do not count. */
  public boolean declaresTheSameAs(Rendering other) {
    return digest.equals(other.digest)
        && ((chart == null || other.chart == null)
            ? manifests.equals(other.manifests)
            : (chart.upgrade() == other.chart.upgrade()
                && chart.renewal().equals(other.chart.renewal())));
  }
}
