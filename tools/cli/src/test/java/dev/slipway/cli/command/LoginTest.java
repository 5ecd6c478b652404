package dev.slipway.cli.command;

import static dev.slipway.cli.command.ScriptedGateway.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.cli.command.access.LoginCommand;
import dev.slipway.cli.command.access.LogoutCommand;
import dev.slipway.cli.command.access.SessionCommand;
import dev.slipway.cli.command.access.WhoamiCommand;
import dev.slipway.model.Json;
import dev.slipway.model.access.CliLogin;
import dev.slipway.model.access.UserSession;
import dev.slipway.model.admission.Page;
import dev.slipway.model.admission.Problem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoginTest {
  private final UserSession session =
      new UserSession(
          "a1", "user:ada", UserSession.Client.CLI, Instant.now(), Instant.now().plusSeconds(7200));

  @TempDir Path home;
  private final ScriptedGateway gateway = new ScriptedGateway();
  private String url;
  private Path file;

  @BeforeEach
  void haveNoVariables() {
    url = gateway.environment.get("SLIPWAY_URL");
    file = home.resolve(".config/slipway/login.json");
    gateway.environment.clear();
    gateway.environment.put("HOME", home.toString());
    gateway.stdin = "\n the-code \n";
    gateway.on("GET /login?*", json(200, new CliLogin.LoginLink("https://example.com/link")));
    gateway.on(
        "POST /login",
        json(200, new CliLogin.LoginToken(session, "first")),
        json(200, new CliLogin.LoginToken(session, "second")));
    gateway.on("POST /logout", json(200, ""));
    gateway.on("GET /whoami", json(200, Map.of("name", "user:ada", "grants", List.of())));
  }

  @AfterEach
  void stopGateway() {
    gateway.close();
  }

  @Test
  void keepsTheServerAndItsTokenPrivatelyForLaterCommands() throws IOException {
    ScriptedGateway.Ran ran = gateway.run(LoginCommand::new, url);

    assertThat(ran.err()).contains("https://example.com/link");
    assertThat(ran.out()).contains("as user:ada").doesNotContain("first");
    var sent = Json.read(last().body(), CliLogin.LoginCode.class);
    assertThat(sent.code()).isEqualTo("the-code");
    assertThat(gateway.requests.get(0).line()).endsWith(CliLogin.challengeOf(sent.verifier()));
    assertThat(gateway.requests).allMatch(request -> request.authorization() == null);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
    assertThat(tokenOfWhoami()).isEqualTo("Bearer first");
  }

  @Test
  void variablesWinAndTheTokenGoesToNoOtherServer() {
    gateway.run(LoginCommand::new, url);

    gateway.environment.put("SLIPWAY_DIR", home.resolve("local").toString());
    assertThat(gateway.run(WhoamiCommand::new).err()).contains("never started in");
    gateway.environment.put("SLIPWAY_URL", url);
    assertThat(tokenOfWhoami()).isEqualTo("Bearer first");
    try (ScriptedGateway other = new ScriptedGateway()) {
      gateway.environment.put("SLIPWAY_URL", other.environment.get("SLIPWAY_URL"));
      assertThat(gateway.run(WhoamiCommand::new).err()).contains("SLIPWAY_TOKEN is not");
      assertThat(gateway.run(LoginCommand::new, url).err()).contains("unset SLIPWAY_URL");
      gateway.run(LogoutCommand::new);
      assertThat(other.requests).isEmpty();
    }
    gateway.environment.keySet().retainAll(List.of("HOME"));
    gateway.run(LoginCommand::new, url);
    gateway.environment.put("SLIPWAY_TOKEN", "own");
    assertThat(tokenOfWhoami()).isEqualTo("Bearer own");
  }

  @Test
  void aNewLoginAndALogoutEndTheSessionThatTheyForget() {
    gateway.run(LoginCommand::new, url);
    gateway.run(LoginCommand::new, url);
    assertThat(last()).isEqualTo(new ScriptedGateway.Request("POST /logout", "Bearer first", ""));

    assertThat(gateway.run(LogoutCommand::new).out()).startsWith("Signed out of");
    assertThat(last()).isEqualTo(new ScriptedGateway.Request("POST /logout", "Bearer second", ""));
    assertThat(file).doesNotExist();
    assertThat(gateway.run(LogoutCommand::new).exitCode()).isZero();
  }

  @Test
  void aLogoutThatTheGatewayMissedSaysSo() {
    gateway.run(LoginCommand::new, url);
    gateway.on("POST /logout", json(503, Problem.of(503, "Unavailable", "no database")));

    ScriptedGateway.Ran ran = gateway.run(LogoutCommand::new);

    assertThat(ran.exitCode()).isEqualTo(1);
    assertThat(ran.err()).contains("its session lasts");
    assertThat(file).doesNotExist();
  }

  @Test
  void aFailedLoginKeepsTheEarlierOneAndAnEndedOneSaysWhatToRun() throws IOException {
    gateway.run(LoginCommand::new, url);
    gateway.stdin = "";
    assertThat(gateway.run(LoginCommand::new, url).err()).contains("no code was given");
    assertThat(gateway.run(LoginCommand::new, "slipway.example.com").err()).contains("URL must");
    assertThat(tokenOfWhoami()).isEqualTo("Bearer first");

    gateway.on("GET /whoami", json(401, Problem.of(401, "Unauthorized", "it was ended")));
    assertThat(gateway.run(WhoamiCommand::new).err()).contains("run `slipway login http://127.");
    Files.writeString(file, "{\"token\": s3cret");
    assertThat(gateway.run(WhoamiCommand::new).err()).contains("damaged").doesNotContain("s3cret");
    gateway.run(LogoutCommand::new);
    assertThat(file).doesNotExist();
  }

  @Test
  void listsAndEndsSessions() {
    gateway.run(LoginCommand::new, url);
    Page<UserSession> one = new Page<>(List.of(session), null);
    gateway.on("GET /sessions", json(200, one));
    gateway.on("DELETE /sessions?who=user%3Aada&id=a1", json(200, one));

    assertThat(gateway.run(SessionCommand.ListSessions::new).out()).contains("a1  user:ada  cli");
    assertThat(gateway.run(SessionCommand.EndSessions::new, "user:ada", "--id=a1").out())
        .isEqualTo("Ended 1 session of user:ada\n");
  }

  private String tokenOfWhoami() {
    assertThat(gateway.run(WhoamiCommand::new).exitCode()).isZero();
    return last().authorization();
  }

  private ScriptedGateway.Request last() {
    return gateway.requests.get(gateway.requests.size() - 1);
  }
}
