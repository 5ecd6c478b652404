package dev.slipway.helm.run;

import dev.slipway.process.PrivateFolder;
import java.util.Map;

/**
 * A Helm plugin that notes what a chart has rendered to, and gives Helm other objects in its place.
 */
public final class PostRenderer {
  public static final String FLAG = "--post-renderer=slipway";
  public static final String RENDERED = "rendered";

  private static final String PLUGIN =
      """
      apiVersion: v1
      type: postrenderer/v1
      name: slipway
      version: 1.0.0
      runtime: subprocess
      runtimeConfig:
        platformCommand:
          - {command: sh, args: [-c, "cat > %s && cat replacement"]}
      """
          .formatted(RENDERED);

  private PostRenderer() {}

  /** Returns the environment in which helm finds it. */
  public static Map<String, String> install(PrivateFolder home, String replacement) {
    home.write("plugins/slipway/plugin.yaml", PLUGIN);
    home.write("replacement", replacement);
    return Map.of("HELM_PLUGINS", home.resolve("plugins").toString());
  }
}
