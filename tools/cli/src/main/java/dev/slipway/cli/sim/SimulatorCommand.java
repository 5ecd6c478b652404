package dev.slipway.cli.sim;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.cli.local.FolderOption;
import dev.slipway.cli.local.LocalFolder;
import dev.slipway.cli.terminal.Printable;
import dev.slipway.model.Json;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command that calls the simulator's controls. */
abstract class SimulatorCommand implements Callable<Integer> {
  @SuppressWarnings("NullAway.Init")
  @Spec
  private CommandSpec spec;

  @Mixin private FolderOption dir = new FolderOption();

  /** Returns what to print. */
  abstract List<String> run() throws InterruptedException;

  @Override
  public final Integer call() throws InterruptedException {
    run().forEach(line -> spec.commandLine().getOut().println(Printable.line(line)));
    return ExitCode.OK;
  }

  JsonNode send(String method, String path, String body) throws InterruptedException {
    LocalFolder folder = dir.folder();
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(folder.simulator() + path))
            .timeout(Duration.ofSeconds(30))
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .build();
    // Once Slipway is down, another program may have the port.
    if (!folder.isRunning()) {
      throw new CommandFailure("Slipway is not running in " + folder.path());
    }
    try {
      HttpResponse<String> reply =
          HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
      JsonNode answer = Json.mapper().readTree(reply.body());
      if (reply.statusCode() != 200) {
        throw new CommandFailure(Printable.line(answer.path("error").asText()));
      }
      return answer;
    } catch (IOException e) {
      throw new CommandFailure(
          "The simulator does not answer. Its log is in " + folder.path().resolve("logs"));
    }
  }
}
