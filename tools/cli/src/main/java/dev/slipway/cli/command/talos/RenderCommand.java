package dev.slipway.cli.command.talos;

import dev.slipway.cli.command.apply.SpecCommand;
import dev.slipway.cli.command.apply.ValidatedSpecs;
import dev.slipway.cli.printer.DisplayText;
import dev.slipway.model.admission.ValidDocument;
import dev.slipway.model.admission.Violation;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineTemplateSpec;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.model.kinds.cluster.TalosRelease;
import dev.slipway.servers.Waiting;
import dev.slipway.talos.config.ConfigBatch;
import dev.slipway.talos.config.InvalidConfig;
import dev.slipway.talos.config.MachineConfigs;
import dev.slipway.talos.credentials.ClientFiles;
import dev.slipway.talos.credentials.SecretsBundle;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "render",
    description = {
      "Write the machine configs of one Cluster, with no server.",
      "DIR gets MACHINE.yaml for each Machine, POOL-1.yaml for each MachinePool, secrets.yaml and talosconfig. All hold keys."
    },
    footer =
        "%nExample:%n  slipway talos render -f cluster.yaml --secrets secrets.yaml --out configs")
public final class RenderCommand extends SpecCommand {
  @Option(
      names = "--secrets",
      paramLabel = "FILE",
      description =
          "A bundle of talosctl gen secrets. Default: the Secret that secretsRef names, else DIR/secrets.yaml, else a new one.")
  private @Nullable Path secrets;

  @Option(
      names = "--out",
      required = true,
      paramLabel = "DIR",
      description = "The folder to write to.")
  private Path out = Path.of("");

  @Override
  protected int run() {
    // Loading the cryptography takes as long as reading hundreds of specs, so they overlap.
    Optional<CompletableFuture<SecretsBundle>> given =
        Optional.ofNullable(secrets)
            .map(shell.workingDirectory()::resolve)
            .map(file -> CompletableFuture.supplyAsync(() -> RenderOutput.readBundle(file)));
    ValidatedSpecs specs = readValid("nothing was written");
    RenderInput input = RenderInput.of(specs.specs().passed());
    RenderOutput output = new RenderOutput(shell.workingDirectory().resolve(out));
    SecretsBundle bundle = output.bundle(given.map(Waiting::resultOf).or(input::bundle));
    Map<String, String> configs = render(specs, input, bundle);
    output.write(
        bundle,
        ClientFiles.talosconfig(
            input.name(),
            bundle,
            List.of(input.spec().controlPlaneEndpoint().host()),
            Optional.empty(),
            Clock.systemUTC()),
        configs);
    String count = DisplayText.count(configs.size(), "machine config");
    shell.err().line("Wrote %s, secrets.yaml and talosconfig to %s".formatted(count, out));
    return DONE;
  }

  private Map<String, String> render(
      ValidatedSpecs specs, RenderInput input, SecretsBundle bundle) {
    MachineConfigs cluster = new MachineConfigs(input.name(), input.spec(), bundle);
    try {
      cluster.checkPatches();
    } catch (InvalidConfig e) {
      throw specs.refuse(List.of(fault(input.cluster(), e)));
    }
    ConfigBatch batch = new ConfigBatch(cluster, input::secret);
    OfflineNetworks networks = new OfflineNetworks(input, specs.specs().passed());
    Map<String, String> configs = new LinkedHashMap<>();
    List<Violation> faults = new ArrayList<>();
    for (ValidDocument.Manifest machine : input.machines()) {
      try {
        MachineSpec spec = (MachineSpec) machine.spec();
        String name = machine.key().name();
        configs.put(name, batch.yaml(spec, networks.assign(name, spec)));
      } catch (InvalidConfig e) {
        faults.add(fault(machine, e));
      }
    }
    for (ValidDocument.Manifest pool : input.pools()) {
      String member = pool.key().name() + "-1";
      try {
        if (configs.put(member, firstMember(input, pool, cluster, networks)) != null) {
          faults.add(
              pool.origin()
                  .violation(
                      "its first member would have the name of Machine "
                          + member
                          + "; rename one"));
        }
      } catch (InvalidConfig e) {
        faults.add(fault(input.templateOf(pool), e));
      }
    }
    if (!faults.isEmpty()) {
      throw specs.refuse(faults);
    }
    return configs;
  }

  private static String firstMember(
      RenderInput input,
      ValidDocument.Manifest pool,
      MachineConfigs cluster,
      OfflineNetworks networks) {
    MachineTemplateSpec template = (MachineTemplateSpec) input.templateOf(pool).spec();
    ClusterSpec pinned =
        PoolMembership.Pins.of(input.spec()).overriddenBy(template).over(input.spec());
    // A template can be on an older Talos only in a cluster that began with one.
    TalosRelease shape =
        Collections.min(
            List.of(cluster.shape(), TalosRelease.of(pinned.talosVersion()).orElseThrow()));
    MachineSpec member =
        new MachineSpec(
            input.name(),
            MachineSpec.Role.WORKER,
            null,
            template.hostSelector(),
            template.rootDisk(),
            template.talosConfig(),
            template.extraPatches(),
            false,
            null,
            template.hostNetwork(),
            null);
    return new MachineConfigs(input.name(), pinned, cluster.bundle(), shape)
        .render(member, networks.assign(pool.key().name() + "-1", member), input::secret)
        .yaml();
  }

  private static Violation fault(ValidDocument.Manifest resource, InvalidConfig cause) {
    return resource.origin().violation(String.valueOf(cause.getMessage()));
  }
}
