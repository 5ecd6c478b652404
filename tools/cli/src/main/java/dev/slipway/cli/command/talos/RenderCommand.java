package dev.slipway.cli.command.talos;

import dev.slipway.cli.command.apply.SpecCommand;
import dev.slipway.cli.command.apply.ValidatedSpecs;
import dev.slipway.cli.printer.DisplayText;
import dev.slipway.model.admission.ValidDocument;
import dev.slipway.model.admission.Violation;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.servers.Waiting;
import dev.slipway.talos.config.ConfigBatch;
import dev.slipway.talos.config.InvalidConfig;
import dev.slipway.talos.config.MachineConfigs;
import dev.slipway.talos.credentials.ClientFiles;
import dev.slipway.talos.credentials.SecretsBundle;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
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
      "DIR gets MACHINE.yaml for each Machine, secrets.yaml and talosconfig. All hold keys."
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
    Map<String, String> configs = new LinkedHashMap<>();
    List<Violation> faults = new ArrayList<>();
    for (ValidDocument.Manifest machine : input.machines()) {
      try {
        configs.put(machine.key().name(), batch.yaml((MachineSpec) machine.spec()));
      } catch (InvalidConfig e) {
        faults.add(fault(machine, e));
      }
    }
    if (!faults.isEmpty()) {
      throw specs.refuse(faults);
    }
    return configs;
  }

  private static Violation fault(ValidDocument.Manifest resource, InvalidConfig cause) {
    return resource.origin().violation(String.valueOf(cause.getMessage()));
  }
}
