package dev.slipway.model.admission;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Desired;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.SetOnce;
import dev.slipway.model.admission.ValidDocument.Manifest;
import dev.slipway.model.kinds.Kinds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Rules that hold between a resource and its stored self. */
public final class UpdateRules {
  private UpdateRules() {}

  public static List<Violation> check(Manifest submitted, Desired stored) {
    JsonNode spec = Json.tree(submitted.spec());
    List<Violation> violations = new ArrayList<>();
    for (List<String> path : immutableFields(submitted.kind())) {
      String pointer = "/" + String.join("/", path);
      if (!spec.at(pointer).equals(stored.spec().at(pointer))) {
        String advice =
            submitted.kind().equals(Kinds.MACHINE_TEMPLATE)
                ? "apply a MachineTemplate of another name, and point the pool at that"
                : "delete the " + stored.kind() + " and make a new one";
        violations.add(
            submitted
                .origin()
                .violation(
                    "is immutable; " + advice,
                    Stream.concat(Stream.of("spec"), path.stream()).toArray(String[]::new)));
      }
    }
    return violations;
  }

  private static List<List<String>> immutableFields(Kind<?, ?> kind) {
    Stream<List<String>> marked =
        Arrays.stream(kind.specType().getRecordComponents())
            .filter(component -> component.isAnnotationPresent(SetOnce.class))
            .map(component -> List.of(component.getName()));
    Stream<List<String>> nested =
        kind.equals(Kinds.MACHINE_POOL)
            ? Stream.of(List.of("distributionPolicy", "zones"))
            : Stream.empty();
    return Stream.concat(marked, nested).toList();
  }
}
