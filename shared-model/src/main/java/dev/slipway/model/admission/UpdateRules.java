package dev.slipway.model.admission;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Desired;
import dev.slipway.model.Json;
import dev.slipway.model.SetOnce;
import dev.slipway.model.admission.Submitted.Manifest;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;

/** Rules that hold between a resource and its stored self. */
public final class UpdateRules {
  private UpdateRules() {}

  public static List<Violation> check(Manifest submitted, Desired stored) {
    JsonNode spec = Json.tree(submitted.spec());
    return Arrays.stream(submitted.kind().specType().getRecordComponents())
        .filter(component -> component.isAnnotationPresent(SetOnce.class))
        .map(RecordComponent::getName)
        .filter(name -> !spec.path(name).equals(stored.spec().path(name)))
        .map(
            name ->
                submitted
                    .origin()
                    .violation(
                        "is immutable; delete the " + stored.kind() + " and make a new one",
                        "spec",
                        name))
        .toList();
  }
}
