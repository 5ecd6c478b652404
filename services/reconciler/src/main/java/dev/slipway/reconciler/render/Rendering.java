package dev.slipway.reconciler.render;

import dev.slipway.helm.generated.Derivation;
import dev.slipway.model.Digests;
import dev.slipway.reconciler.render.manifest.Manifest;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a source declares at one revision.
 *
 * @param sourceKey a digest of the parts of the spec that it was made from
 * @param digest the same for every revision that declares the same objects; a change starts a sync
 * @param chart null unless the source is one
 * @param secrets the texts in it that come from {@code substitute.from} or {@code valuesFrom}
 */
public record Rendering(
    String sourceKey,
    String revision,
    String targetNamespace,
    List<Manifest> manifests,
    String digest,
    @Nullable Chart chart,
    Set<String> secrets) {

  @Override
  public String toString() {
    return "Rendering[" + revision + "]";
  }

  /**
   * How a chart was rendered.
   *
   * @param renewal see {@link ChartInstallState}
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

  /** For objects that stand in the spec, whose revision is already a digest of them. */
  public static Rendering inline(
      String sourceKey, String revision, String targetNamespace, List<Manifest> manifests) {
    String digest = Digests.of(List.of(revision, targetNamespace));
    return new Rendering(sourceKey, revision, targetNamespace, manifests, digest, null, Set.of());
  }

  /** Whether this is a stored revision, or a later commit that declares the same objects. */
  public boolean is(String otherRevision, @Nullable String otherDigest, String otherSourceKey) {
    return (revision.equals(otherRevision) || digest.equals(otherDigest))
        && sourceKey.equals(otherSourceKey);
  }

  /** Whether the two can share a plan. A chart's generated values do not count. */
  public boolean declaresTheSameAs(Rendering other) {
    return digest.equals(other.digest)
        && ((chart == null || other.chart == null)
            ? manifests.equals(other.manifests)
            : (chart.upgrade() == other.chart.upgrade()
                && chart.renewal().equals(other.chart.renewal())));
  }
}
