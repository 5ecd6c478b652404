package dev.slipway.helm.run;

import dev.slipway.process.PrivateFolder;
import java.util.Map;

/** A Helm plugin that gives Helm other objects in place of those that a chart has rendered to. */
final class PostRenderer {
  static final String FLAG = "--post-renderer=slipway";

  private static final String PLUGIN =
      """
      apiVersion: v1
      type: postrenderer/v1
      name: slipway
      version: 1.0.0
      runtime: subprocess
      runtimeConfig:
        platformCommand:
          - {command: cat, args: [replacement]}
      """;

  private PostRenderer() {}

  /** Returns the environment in which helm finds it. */
  static Map<String, String> install(PrivateFolder home, String replacement) {
    home.write("plugins/slipway/plugin.yaml", PLUGIN);
    home.write("replacement", replacement);
    return Map.of("HELM_PLUGINS", home.resolve("plugins").toString());
  }
}
