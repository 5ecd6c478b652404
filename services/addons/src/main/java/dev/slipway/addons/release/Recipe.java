package dev.slipway.addons.release;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.addon.AddonSetSpec.Release;
import dev.slipway.model.kinds.addon.AddonSetValues;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A release, with what a preset adds to its values.
 *
 * @param defaults they lie under all the values of the spec
 */
public record Recipe(Release release, ObjectNode defaults, @Nullable Finish finish) {

  /** A last change to the merged values, which needs the chart's own. */
  public interface Finish {
    /** Changes whenever the change would. It holds no secret. */
    String digest();

    void apply(ObjectNode values, JsonNode chartValues);
  }

  public static Recipe of(Release release) {
    return new Recipe(release, Json.object(), null);
  }

  public Recipe finishedBy(Finish last) {
    return new Recipe(release, defaults, last);
  }

  /** The values that do not come from a Secret. */
  public ObjectNode plainValues() {
    return AddonSetValues.merged(List.of(defaults), release);
  }
}
