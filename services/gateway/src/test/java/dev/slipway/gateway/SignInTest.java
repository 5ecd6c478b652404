package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.gson.JsonObject;
import com.nimbusds.jwt.JWTClaimsSet;
import dev.slipway.gateway.identity.RestartedGateway;
import dev.slipway.gateway.identity.UserSessions;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.Json;
import dev.slipway.model.access.CliLogin;
import dev.slipway.model.access.Grant;
import dev.slipway.model.access.Role;
import dev.slipway.pki.Tls;
import dev.slipway.testkit.Console;
import dev.slipway.testkit.KafkaTestClient;
import dev.slipway.testkit.RealServers;
import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Signing in through the issuer, to the console and the CLI, and how sessions end. */
@QuarkusTest
@QuarkusTestResource(RealServers.class)
@QuarkusTestResource(AccessSetup.class)
class SignInTest extends ConsoleInBrowser {
  private static final String VERIFIER = "what only the CLI knows";
  private static final String CONFIRM =
      "/console/cli-login?challenge=" + CliLogin.challengeOf(VERIFIER);

  @Inject SpecStore specs;
  @Inject UserSessions sessions;
  TestOidcIssuer issuer;
  private HttpClient browser;
  private String user;

  /** The issuer's link back, and the cookie that the browser has by then. */
  private record WayBack(String url, String cookie) {}

  @BeforeEach
  void chooseUser() {
    browser =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .sslContext(Tls.context(issuer.ca()))
            .build();
    user = "user:ada-" + next();
    issuer.nextUser = claims("viewer");
  }

  @Test
  void aLinkThatIsFollowedWhileSignedOutComesBackAfterEitherSignIn() {
    String link = root.resolve("/console/hosts?q=rack%201%26a&page=1").toString();
    Console tab = tabThatTrustsTheIssuer();

    tab.open(link);
    tab.photograph("sign-in-with-issuer");
    tab.follow("Sign in with 127.0.0.1");
    tab.follow("Continue");
    tab.awaitText("header", user);
    assertThat(tab.page.url()).isEqualTo(link);

    // The open page notices that its session has ended.
    assertThat(asRoot("DELETE", "sessions?who=" + user).status()).isEqualTo(200);
    tab.page.getByLabel("Token").fill(RealServers.TOKEN);
    tab.page.keyboard().press("Enter");
    tab.awaitText("header", "root");
    assertThat(tab.page.url()).isEqualTo(link);

    Console other = newTab();
    other.open(link);
    other.page.getByLabel("Token").fill(RealServers.TOKEN);
    other.page.keyboard().press("Enter");
    other.awaitText("header", "root");
    assertThat(other.page.url()).isEqualTo(link);
    tab.faults().removeIf(fault -> fault.contains(issuer.url()) || fault.contains("401"));
  }

  @Test
  void theCliGetsASessionOnlyWithTheCodeThatAPersonAsksFor() {
    Console tab = tabThatTrustsTheIssuer();
    tab.open(loginLink());
    tab.follow("Continue");
    tab.awaitText("main", user);
    assertThat(tab.page.innerText("main")).contains("slipway login http://127.0.0.1:", "stop here");
    tab.photograph("cli-login");
    assertThat(clients()).containsExactly("console");

    tab.press("confirm");
    String code = tab.page.innerText("#code");
    tab.photograph("cli-code");
    tab.usePhone();
    assertThat(tab.scrollsSideways()).isFalse();

    assertThat(claim(code, "another verifier").status()).isEqualTo(400);
    assertThat(claim("a guess", VERIFIER).status()).isEqualTo(400);
    token = claim(code, VERIFIER).json().required("token").asText();
    assertThat(claim(code, VERIFIER).problem().detail()).contains("used");
    assertThat(whoami().json().path("name").asText()).isEqualTo(user);
    assertThat(clients()).containsExactly("console", "cli");
    tab.faults().removeIf(fault -> fault.contains(issuer.url()));
  }

  @Test
  void theIssuerIsAskedWithPkceAndTheAnswerCountsOnlyInTheBrowserThatAsked() {
    HttpResponse<String> start = visit("/console/oidc/start?next=https://example.com/", "a=b");
    assertThat(header(start, "Location"))
        .contains("code_challenge_method=S256", "nonce=", "scope=openid+email+groups&")
        .doesNotContain("secret");
    assertThat(header(start, "Set-Cookie")).contains("HTTPOnly", "Path=/console/oidc/callback");
    WayBack own = atTheIssuer(start);
    WayBack others = atTheIssuer(visit("/console/oidc/start", "a=b"));

    assertThat(visit(others.url(), own.cookie()).body()).contains("began in another browser");
    String stolenCode = others.url().replaceAll("&state=.*", own.url().replaceAll(".*&", "&"));
    assertThat(visit(stolenCode, own.cookie()).body()).contains("invalid_grant");
    assertThat(clients()).isEmpty();

    assertThat(header(visit(own.url(), own.cookie()), "Location")).isEqualTo("/console");
    assertThat(visit(own.url(), own.cookie()).body()).contains("invalid_grant");
    assertThat(clients()).containsExactly("console");
  }

  @Test
  void aSignInThatFailsSaysWhyAndKeepsTheLink() {
    Map.of(
            "nonce", claims("viewer").claim("nonce", "of another attempt"),
            "audience", claims("viewer").audience("grafana"),
            "Expired", claims("viewer").claim("exp", 1),
            "issuer", claims("viewer").issuer("https://id.example.com"),
            "whose groups are [&lt;choir&gt;]", claims("<choir>"))
        .forEach(
            (cause, claims) -> {
              issuer.nextUser = claims;
              WayBack back = atTheIssuer(visit("/console/oidc/start?next=/console/hosts", "a=b"));
              String page = visit(back.url(), back.cookie()).body();
              assertThat(between("failed: ", "</p>", page)).contains(cause);
              assertThat(page).contains("?next=%2Fconsole%2Fhosts");
            });
    WayBack back = atTheIssuer(visit("/console/oidc/start", "a=b"));
    assertThat(
            visit(back.url().replaceAll("code=[^&]*", "error=access_denied"), back.cookie()).body())
        .contains("access_denied");
    assertThat(clients()).isEmpty();
  }

  @Test
  void aSessionIsStoredHashedIsBoundedAndWorksOnlyWhereItWasMade() {
    String cookie = signIn();
    String cli = login(cookie);
    String pasted = sessions.begin("root", RealServers.TOKEN, null);

    List<String> rows =
        specs.transact(
            catalog ->
                catalog.transaction().sql("select digest || body from user_session", String.class));
    assertThat(rows.toString())
        .contains(user)
        .doesNotContain(cli, valueOf(cookie), pasted, RealServers.TOKEN);
    List<String> ends = listed().findValuesAsText("expiresAt");
    assertThat(ends).containsExactly(ends.get(0), ends.get(0));
    assertThat(Duration.between(Instant.now(), Instant.parse(ends.get(0))))
        .isBetween(Duration.ofHours(11), Duration.ofHours(12));
    assertThat(visit("/console", "slipway=" + cli).statusCode()).isEqualTo(303);
    token = valueOf(cookie);
    assertThat(whoami().status()).isEqualTo(401);
    assertThat(confirm("slipway=" + sessions.begin(user, cli, null)).status())
        .as("a token cannot be turned into a new session of the CLI")
        .isEqualTo(409);

    specs.write(
        catalog ->
            catalog
                .transaction()
                .execute(
                    "update SessionRow set expiresAt = ?1 where who = ?2", Instant.now(), user));
    token = cli;
    assertThat(whoami().problem().detail()).contains("expired");
    assertThat(clients()).isEmpty();
  }

  @Test
  void anAdminEndsASessionOrAllOfThemWithTheirWatchesAndCodes() {
    String cookie = signIn();
    token = login(cookie);
    String unclaimed = codeFor(cookie);
    CompletableFuture<Integer> status = new CompletableFuture<>();
    var watch =
        HTTP.sendAsync(
            request("/api/v1/namespaces/team/clusters?watch=true").build(),
            head -> {
              status.complete(head.statusCode());
              return HttpResponse.BodySubscribers.discarding();
            });
    assertThat(status).succeedsWithin(KafkaTestClient.PATIENCE).isEqualTo(200);

    asRoot("DELETE", "sessions?who=" + user + "&id=" + listed().at("/0/id").asText());
    assertThat(visit("/console", cookie).statusCode()).isEqualTo(303);
    assertThat(whoami().status()).isEqualTo(200);
    asRoot("DELETE", "sessions?who=" + user);

    assertThat(whoami().status()).isEqualTo(401);
    assertThat(claim(unclaimed, VERIFIER).status()).isEqualTo(400);
    assertThat(asRoot("DELETE", "sessions?who=" + user).status()).isEqualTo(404);
    assertThat(asRoot("DELETE", "sessions").problem().detail()).startsWith("who: must be");
    assertThat(asRoot("GET", "audit?kind=session&limit=4").json().path("items"))
        .allMatch(entry -> entry.path("detail").asText().startsWith(user))
        .extracting(entry -> entry.path("who").asText(), entry -> entry.path("action").asText())
        .containsExactly(
            tuple("root", "ended"),
            tuple("root", "ended"),
            tuple(user, "signed-in"),
            tuple(user, "signed-in"));
    await().atMost(KafkaTestClient.PATIENCE).until(watch::isDone);
  }

  @Test
  void logoutEndsItsOwnSessionAndARestoreEndsAll() {
    String cookie = signIn();
    String other = login(cookie);
    token = login(cookie);

    assertThat(send(request("/api/v1/logout").POST(HttpRequest.BodyPublishers.noBody())).status())
        .isEqualTo(204);
    assertThat(whoami().status()).isEqualTo(401);
    token = other;
    assertThat(whoami().status()).isEqualTo(200);

    specs.write(UserSessions::endAll);
    assertThat(whoami().status()).isEqualTo(401);
    assertThat(visit("/console", cookie).statusCode()).isEqualTo(303);
  }

  @Test
  void aSessionHasTheRolesThatTheAccessFileGivesNow() {
    String cli = login(signIn());
    String file =
        "oidc: {issuer: '%s', audience: slipway, bindings: [{groups: [%s], role: admin, namespaces: [shop]}]}";

    assertThat(
            new RestartedGateway(specs, file.formatted(issuer.url(), "viewer"))
                .callerOf(cli)
                .grants())
        .containsExactly(Grant.of(Role.ADMIN, "shop"));
    assertThat(
            new RestartedGateway(specs, file.formatted(issuer.url(), "choir"))
                .callerOf(cli)
                .grants())
        .isEmpty();
    for (String changed : List.of(file.formatted(issuer.url() + "/other", "viewer"), "")) {
      assertThatThrownBy(() -> new RestartedGateway(specs, changed).callerOf(cli))
          .hasMessageContaining("earlier OIDC issuer");
    }
  }

  private JWTClaimsSet.Builder claims(String group) {
    return issuer.claims(group).subject(user.substring("user:".length()));
  }

  private Console tabThatTrustsTheIssuer() {
    Console tab = newTab();
    JsonObject options = new JsonObject();
    options.addProperty("ignore", true);
    tab.page.context().newCDPSession(tab.page).send("Security.setIgnoreCertificateErrors", options);
    return tab;
  }

  private WayBack atTheIssuer(HttpResponse<String> start) {
    String page = visit(header(start, "Location"), "a=b").body();
    return new WayBack(
        between("<a href='", "'", page), header(start, "Set-Cookie").split(";", -1)[0]);
  }

  /** Returns the console's cookie. */
  private String signIn() {
    WayBack back = atTheIssuer(visit("/console/oidc/start", "a=b"));
    List<String> set = visit(back.url(), back.cookie()).headers().allValues("Set-Cookie");
    return "slipway=" + between("slipway=", ";", set.toString());
  }

  private String loginLink() {
    URI route = root.resolve("/api/v1/login?challenge=" + CliLogin.challengeOf(VERIFIER));
    return send(HttpRequest.newBuilder(route)).json().required("url").asText();
  }

  /** Returns the CLI's token. */
  private String login(String cookie) {
    return claim(codeFor(cookie), VERIFIER).json().required("token").asText();
  }

  private String codeFor(String cookie) {
    return between("class=\"whole\">", "<", confirm(cookie).text());
  }

  private Answer confirm(String cookie) {
    return send(
        HttpRequest.newBuilder(root.resolve(CONFIRM))
            .headers("Cookie", cookie, "HX-Request", "true")
            .POST(HttpRequest.BodyPublishers.noBody()));
  }

  private Answer claim(String code, String verifier) {
    return send(
        HttpRequest.newBuilder(root.resolve("/api/v1/login"))
            .POST(
                HttpRequest.BodyPublishers.ofString(
                    Json.text(new CliLogin.LoginCode(code, verifier)))));
  }

  private Answer whoami() {
    return send(request("/api/v1/whoami"));
  }

  private JsonNode listed() {
    return asRoot("GET", "sessions?who=" + user).json().required("items");
  }

  private List<String> clients() {
    return listed().findValuesAsText("client");
  }

  private Answer asRoot(String method, String path) {
    return send(
        request("/api/v1/" + path)
            .setHeader("Authorization", "Bearer " + RealServers.TOKEN)
            .method(method, HttpRequest.BodyPublishers.noBody()));
  }

  private HttpResponse<String> visit(String url, String cookie) {
    return browser
        .sendAsync(
            HttpRequest.newBuilder(root.resolve(url)).header("Cookie", cookie).build(),
            HttpResponse.BodyHandlers.ofString())
        .join();
  }

  private static String header(HttpResponse<?> response, String name) {
    return response.headers().firstValue(name).orElseThrow();
  }

  private static String valueOf(String cookie) {
    return cookie.substring(cookie.indexOf('=') + 1);
  }

  private static String between(String before, String after, String text) {
    var found =
        Pattern.compile(Pattern.quote(before) + "(.*?)" + Pattern.quote(after)).matcher(text);
    assertThat(found.find()).as(text).isTrue();
    return found.group(1);
  }
}
