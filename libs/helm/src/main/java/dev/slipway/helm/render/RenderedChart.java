package dev.slipway.helm.render;

import dev.slipway.helm.generated.Derivation;
import dev.slipway.helm.generated.GeneratedField;
import dev.slipway.helm.generated.GeneratedValues;
import dev.slipway.model.Digests;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a chart has rendered to.
 *
 * @param crds the objects of its {@code crds/} folders
 * @param digest the same for as long as the chart, its values and what it asked of the cluster give
 *     the same objects, whatever values it makes up and whether or not they have been applied
 * @param derivations by the hash or the ciphertext that each has given
 * @param lookedUp the values of the Secrets that it has read
 */
public record RenderedChart(
    List<RenderedObject> crds,
    List<RenderedObject> objects,
    String digest,
    boolean upgrade,
    Map<String, Derivation> derivations,
    Set<String> lookedUp,
    ClusterInputs inputs) {
  /** No longer than most random suffixes, since the length of a name is limited. */
  private static final int NAME_SUFFIX = 5;

  /**
   * The objects, with each generated name replaced by one that depends only on the digest. A Job
   * with such a name then runs again for each real change, and for no other.
   */
  public List<RenderedObject> withLastingNames() {
    Map<String, String> lasting = new HashMap<>();
    for (RenderedObject object : objects) {
      for (GeneratedField field : object.generated()) {
        if (field.pointer().toString().equals(GeneratedField.NAME)) {
          String suffix = Digests.of(List.of(digest, lasting.size())).substring(0, NAME_SUFFIX);
          lasting.putAll(field.renamed(suffix));
        }
      }
    }
    return objects.stream()
        .map(
            object ->
                object.withGenerated(
                    GeneratedValues.settle(object.content(), object.generated(), lasting)))
        .toList();
  }

  @Override
  public String toString() {
    return "RenderedChart[" + digest + "]";
  }
}
