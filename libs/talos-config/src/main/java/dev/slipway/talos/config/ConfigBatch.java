package dev.slipway.talos.config;

import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.TalosConfig;
import dev.slipway.model.kinds.network.NodeNetwork;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Renders many Machines of one Cluster, doing once what they have in common. It is for one thread.
 */
public final class ConfigBatch {
  private record Settings(MachineSpec.Role role, @Nullable TalosConfig own) {}

  private final MachineConfigs configs;
  private final Function<SecretKeyRef, Optional<String>> secrets;
  private final Map<Settings, MachineConfigs.Draft> drafts = new HashMap<>();
  private final CachingYamlWriter text = new CachingYamlWriter();

  public ConfigBatch(MachineConfigs configs, Function<SecretKeyRef, Optional<String>> secrets) {
    this.configs = configs;
    this.secrets = secrets;
  }

  /** The same text as {@link MachineConfigs#render} gives. */
  public String yaml(MachineSpec machine) {
    return yaml(machine, null);
  }

  public String yaml(MachineSpec machine, @Nullable NodeNetwork network) {
    MachineConfigs.Draft patched =
        configs.finish(
            drafts.computeIfAbsent(
                new Settings(machine.role(), machine.talosConfig()),
                unused -> configs.draft(machine, secrets)),
            machine,
            secrets);
    MachineConfigs.Draft config = configs.withNetwork(patched, machine, network);
    return config.text().orElseGet(() -> text.of(config.documents()));
  }
}
