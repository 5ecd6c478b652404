package dev.slipway.addons.plan;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.addon.AddonSetSpec.Release;
import dev.slipway.model.kinds.addon.AddonSetValues;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A release of the spec, with what a preset adds to its values.
 *
 * @param defaults values that those of the spec override
 */
public record ReleaseDefinition(Release release, ObjectNode defaults, @Nullable ValuesPatch patch) {

  /** A final change to the merged values that depends on the chart's own defaults. */
  public interface ValuesPatch {
    /** Changes whenever the change would. It holds no secret. */
    String digest();

    void apply(ObjectNode values, JsonNode chartValues);
  }

  public static ReleaseDefinition of(Release release) {
    return new ReleaseDefinition(release, Json.object(), null);
  }

  /** How a release is named in the step graph and in apply results. */
  public static ApplyRef ref(String namespace, String name) {
    return ApplyRef.of("HelmRelease", null, namespace, name);
  }

  public ReleaseDefinition patchedBy(ValuesPatch last) {
    return new ReleaseDefinition(release, defaults, last);
  }

  /** The values that do not come from a Secret. */
  public ObjectNode plainValues() {
    return AddonSetValues.merged(List.of(defaults), release);
  }
}
