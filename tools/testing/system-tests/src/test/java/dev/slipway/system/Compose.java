package dev.slipway.system;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** docker-compose.yml, as Compose itself reads it. */
final class Compose {
  private static final Pattern REQUIRED = Pattern.compile("\\$\\{(\\w+):\\?");

  private Compose() {}

  /** The variables stand for {@code .env}. One that is required and not given is "unused". */
  static JsonNode services(Map<String, String> variables) {
    Path file = Site.CHECKOUT.resolve("docker-compose.yml");
    Map<String, String> all = new HashMap<>(variables);
    REQUIRED
        .matcher(PrivateFiles.read(file).orElseThrow())
        .results()
        .forEach(name -> all.putIfAbsent(name.group(1), "unused"));
    return Finished.run(
            List.of(
                Toolchain.standard().find(Tool.DOCKER_COMPOSE).toString(),
                "--file=" + file,
                "--env-file=/dev/null",
                "config",
                "--format=json"),
            all)
        .json()
        .path("services");
  }

  /** Compose prints a dollar sign doubled, as it reads it. */
  static List<String> healthCheck(JsonNode service) {
    return service
        .at("/healthcheck/test")
        .valueStream()
        .skip(1)
        .map(word -> word.asText().replace("$$", "$"))
        .toList();
  }
}
