package dev.slipway.gateway;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slipway.model.Json;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import dev.slipway.testkit.KafkaTestClient;
import dev.slipway.testkit.RealServers;
import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.junit.QuarkusTest;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.ConfigProvider;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the programs of docs/examples/publishing, and plays the owner of what they publish. */
@QuarkusTest
@QuarkusTestResource(RealServers.class)
@QuarkusTestResource(AccessSetup.class)
class PublishingExamplesTest extends GatewayUnderTest {
  private static final Path EXAMPLES =
      Path.of(System.getProperty("slipway.checkout"), "docs/examples/publishing");

  private final List<ExternalProgram> started = new ArrayList<>();

  @AfterEach
  void stopPrograms() {
    started.forEach(ExternalProgram::stop);
  }

  @ParameterizedTest
  @ValueSource(strings = {"kcat.sh", "curl.sh", "Publish.java"})
  void publishesGetsTheReplyAndFollowsItToReady(String example) throws IOException {
    apply(application("shop", "old"));
    reportReady(resource("applications/shop"), Json.object());

    Map<String, String> stranger =
        Map.of(
            "SLIPWAY_SPEC_TOPIC",
            "slipway.spec.shop",
            "SLIPWAY_TOKEN",
            newToken("{name: ci, role: viewer}"));
    ExternalProgram refused = run(example, stranger, application("foreign", "a"));
    ExternalProgram accepted =
        run(
            example,
            Map.of("SLIPWAY_TOKEN", token),
            application("shop", "new") + "---\n" + application("blog", "a"));
    assertThat(refused.output(1)).contains("refused: this needs the role operator");
    await().atMost(KafkaTestClient.PATIENCE).until(() -> get("applications/blog").status() == 200);
    reportReady(resource("applications/blog"), Json.object());
    await()
        .during(Duration.ofMillis(500))
        .alias("an earlier generation's Ready does not count")
        .until(accepted.process()::isAlive);
    reportReady(resource("applications/shop"), Json.object());

    assertThat(accepted.output(0))
        .contains(
            "Application shop updated\nApplication blog created\nApplication shop is Ready\nApplication blog is Ready");
  }

  private ExternalProgram run(String example, Map<String, String> identity, String specs)
      throws IOException {
    Path file = Files.writeString(Files.createTempFile(Path.of("target"), "specs", ".yaml"), specs);
    List<String> command = new ArrayList<>();
    if (example.endsWith(".java")) {
      command.addAll(
          List.of(
              Path.of(System.getProperty("java.home"), "bin/java").toString(),
              "-XX:TieredStopAtLevel=1",
              "-XX:+UseSerialGC",
              "-cp",
              libraries()));
    }
    command.addAll(List.of(EXAMPLES.resolve(example).toString(), file.toString()));
    String tools =
        Stream.of(Tool.KCAT, Tool.JQ)
            .map(tool -> Toolchain.standard().find(tool).getParent().toString())
            .collect(joining(File.pathSeparator));
    Map<String, String> environment = new HashMap<>(identity);
    environment.putAll(
        Map.of(
            "PATH",
            tools + File.pathSeparator + System.getenv("PATH"),
            "no_proxy",
            "*",
            "SLIPWAY_URL",
            root.toString().replaceAll("/$", ""),
            "SLIPWAY_KAFKA",
            ConfigProvider.getConfig().getValue("kafka.bootstrap.servers", String.class)));
    ExternalProgram program = ExternalProgram.start(environment, "", command);
    started.add(program);
    return program;
  }

  /** The two that the example names, with what they need. None is Slipway's. */
  private static String libraries() {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
        .filter(
            jar ->
                jar.matches(
                    ".*/(kafka-clients|lz4-java|zstd-jni|snappy-java|slf4j-api|jackson-(databind|core|annotations))-\\d[^/]*"))
        .collect(joining(File.pathSeparator));
  }
}
