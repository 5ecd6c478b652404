package dev.slipway.pools;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Field;
import dev.slipway.model.admission.StructureCheck;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.pool.PoolAutoscaler;
import dev.slipway.model.kinds.pool.PoolHealthCheck;
import dev.slipway.model.yaml.Documents;
import java.util.List;
import java.util.Optional;

/** Parts of a pool's spec, from YAML as users write it, with admission's defaults and checks. */
public final class SpecFragments {
  private SpecFragments() {}

  public static PoolHealthCheck healthCheck(String fields) {
    return valid("namedPorts: {http: 1, admin: 2}, healthCheck: {" + fields + "}").healthCheck();
  }

  public static PoolAutoscaler autoscaler(String fields) {
    return valid("autoscaler: {" + fields + "}").autoscaler();
  }

  /** Each as its field and message. */
  public static List<String> faults(String fields) {
    Field field = Field.root();
    read(fields, field);
    return field.faults().stream().map(fault -> fault.field() + ": " + fault.message()).toList();
  }

  private static MachinePoolSpec valid(String fields) {
    Field field = Field.root();
    Optional<MachinePoolSpec> spec = read(fields, field);
    assertThat(field.faults()).isEmpty();
    return spec.orElseThrow();
  }

  private static Optional<MachinePoolSpec> read(String fields, Field field) {
    ObjectNode json = (ObjectNode) Documents.read("{" + fields + "}").get(0).content();
    json.put("clusterRef", "edge").put("instanceTemplate", "general-v1");
    Optional<MachinePoolSpec> spec = StructureCheck.bind(json, MachinePoolSpec.class, field);
    spec.ifPresent(bound -> bound.check(field));
    return spec;
  }
}
