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
  /** No longer than most that it replaces, since a name has a limit. */
  private static final int NAME_SUFFIX = 5;

  /**
   * The objects, with each name that the chart made up replaced by one that lasts as long as the
   * digest does. Such a Job is new for each real change, as its author meant, and for no other.
   */
  public List<RenderedObject> withLastingNames() {
    Map<String, String> lasting = new HashMap<>();
    for (RenderedObject object : objects) {
      object.generated().stream()
          .filter(field -> field.pointer().toString().equals(GeneratedField.NAME))
          .forEach(
              name ->
                  lasting.putAll(
                      name.renamed(
                          Digests.of(List.of(digest, lasting.size())).substring(0, NAME_SUFFIX))));
    }
    return objects.stream()
        .map(
            object ->
                new RenderedObject(
                    object.origin(),
                    object.content(),
                    object.stable(),
                    GeneratedValues.settle(object.content(), object.generated(), lasting)))
        .toList();
  }

  @Override
  public String toString() {
    return "RenderedChart[" + digest + "]";
  }
}
