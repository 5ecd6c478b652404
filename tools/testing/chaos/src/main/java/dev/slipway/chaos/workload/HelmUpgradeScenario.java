package dev.slipway.chaos.workload;

import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.servers.PrivateFiles;
import java.nio.file.Path;
import java.util.Map;

/** Installs the CNI, and upgrades a Helm release again and again. */
record HelmUpgradeScenario(ChaosUser user) implements UserScenario {
  private static final ResourceKey SET = ChaosUser.key(Kinds.ADDON_SET, "edge-base");

  static Path charts(ChaosUser user) {
    return user.site().folder().resolve("charts");
  }

  @Override
  public void begin() {
    Path chart = charts(user).resolve("dial");
    PrivateFiles.write(chart.resolve("Chart.yaml"), "{apiVersion: v2, name: dial, version: 1.0.0}");
    PrivateFiles.write(
        chart.resolve("templates/all.yaml"), ChaosUser.template("dial-chart.yaml", Map.of()));
    user.apply(
        ChaosUser.template(
            "addons.yaml",
            Map.of(
                "MARK", SecretLeakScenario.mark(user, "Helm value"),
                "EXAMPLES", user.site().examples().resolve("charts").toUri(),
                "CHARTS", charts(user).toUri())));
  }

  @Override
  public void round(int number) {
    user.change(SET, spec -> spec.withObject("/releases/0/values").put("version", number));
    user.awaitReady(SET);
    ClusterAwait.awaitVersion(user, "dial", number);
  }
}
