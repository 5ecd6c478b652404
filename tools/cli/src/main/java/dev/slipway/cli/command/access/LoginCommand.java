package dev.slipway.cli.command.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.cli.command.BaseCommand;
import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.cli.gateway.GatewayClient;
import dev.slipway.cli.gateway.GatewayEndpoint;
import dev.slipway.cli.gateway.SavedLogin;
import dev.slipway.model.Json;
import dev.slipway.model.access.CliLogin;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.security.SecureRandom;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "login",
    description = {
      "Sign in through the gateway's OIDC issuer, and keep the session for later commands.",
      "It prints a link for a browser on any machine, and reads the code that the browser shows."
    },
    footer = "%nExample:%n  slipway login https://slipway.example.com")
public final class LoginCommand extends BaseCommand {
  private static final ApiPath ROUTE = ApiPath.ROOT.at("login");
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final Pattern PRIVATE =
      Pattern.compile("https://.*|http://(localhost|127(\\.\\d+){3}|\\[::1])([:/].*)?");

  @Parameters(paramLabel = "URL", description = "The gateway's address.")
  private String url = "";

  @Override
  protected int run() {
    String server = GatewayEndpoint.serverUrl(url, "URL");
    if (!PRIVATE.matcher(server).matches()) {
      return fail("the session would cross the network in clear text; use an https:// URL");
    }
    CliLogin.LoginToken issued = signIn(new GatewayClient(new GatewayEndpoint(server, "", true)));

    SavedLogin saved = SavedLogin.standard(shell.environment());
    Optional<GatewayEndpoint> earlier = saved.readIfIntact();
    saved.write(new GatewayEndpoint(server, issued.token(), true));
    shell
        .out()
        .line(
            "Signed in to %s as %s, until %s"
                .formatted(
                    server,
                    issued.session().who(),
                    issued.session().expiresAt().truncatedTo(ChronoUnit.SECONDS)));
    earlier.ifPresent(login -> LogoutCommand.end(login, shell));
    warnOfVariables(server);
    return DONE;
  }

  private CliLogin.LoginToken signIn(GatewayClient gateway) {
    byte[] random = new byte[32];
    RANDOM.nextBytes(random);
    String verifier = HexFormat.of().formatHex(random);
    String link =
        gateway
            .exchange("GET", ROUTE.with("challenge", CliLogin.challengeOf(verifier)), "url")
            .path("url")
            .asText();
    shell.err().lines(List.of("Open this link in a browser on any machine:", "", "  " + link, ""));
    shell.err().control("Paste the code that it shows: ");
    byte[] body = Json.bytes(new CliLogin.LoginCode(readCode(), verifier));
    return Json.read(gateway.exchange("POST", ROUTE, body, "token"), CliLogin.LoginToken.class);
  }

  private String readCode() {
    try {
      BufferedReader typed = new BufferedReader(new InputStreamReader(shell.in(), UTF_8));
      String line;
      while ((line = typed.readLine()) != null) {
        if (!line.isBlank()) {
          return line.strip();
        }
      }
    } catch (IOException e) {
      throw new CommandFailure("cannot read the code: " + e.getMessage());
    }
    shell.err().line("");
    throw new CommandFailure("no code was given; a program uses a token in SLIPWAY_TOKEN instead");
  }

  private void warnOfVariables(String server) {
    boolean sameServer =
        shell.variable("SLIPWAY_URL").filter(List.of(server, server + "/")::contains).isPresent();
    List<String> winning =
        (sameServer
                ? Stream.of("SLIPWAY_TOKEN")
                : Stream.of("SLIPWAY_URL", "SLIPWAY_TOKEN", "SLIPWAY_DIR"))
            .filter(name -> shell.variable(name).isPresent())
            .toList();
    if (!winning.isEmpty()) {
      shell
          .err()
          .line("Variables win over this login. To use it: unset " + String.join(" ", winning));
    }
  }
}
