package dev.slipway.chaos.work;

import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.servers.PrivateFiles;
import java.nio.file.Path;
import java.util.Map;

/** Installs the CNI, and upgrades a Helm release again and again. */
record Addons(User user) implements Chore {
  private static final ResourceKey SET = User.key(Kinds.ADDON_SET, "edge-base");

  static Path charts(User user) {
    return user.site().folder().resolve("charts");
  }

  @Override
  public void begin() {
    Path chart = charts(user).resolve("dial");
    PrivateFiles.write(chart.resolve("Chart.yaml"), "{apiVersion: v2, name: dial, version: 1.0.0}");
    PrivateFiles.write(
        chart.resolve("templates/all.yaml"), User.template("dial-chart.yaml", Map.of()));
    user.apply(
        User.template(
            "addons.yaml",
            Map.of(
                "MARK", Secrets.mark(user, "Helm value"),
                "EXAMPLES", user.site().examples().resolve("charts").toUri(),
                "CHARTS", charts(user).toUri())));
  }

  @Override
  public void round(int number) {
    user.change(SET, spec -> spec.withObject("/releases/0/values").put("version", number));
    user.awaitReady(SET);
    InCluster.awaitVersion(user, "dial", number);
  }
}
