package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.gateway.access.RequiresRole;
import dev.slipway.gateway.identity.UserSessions;
import dev.slipway.model.access.Role;
import dev.slipway.testkit.RealServers;
import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.junit.QuarkusTest;
import io.vertx.ext.web.Router;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.inject.Inject;
import jakarta.ws.rs.HttpMethod;
import jakarta.ws.rs.Path;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.net.http.HttpRequest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tries each route that the running gateway has, so one that is added later is tried too. */
@QuarkusTest
@QuarkusTestResource(RealServers.class)
@QuarkusTestResource(AccessSetup.class)
class EveryRouteTest extends GatewayUnderTest {
  static final String METRICS_TOKEN = "only-for-the-metrics";
  private static final Route SIGN_IN = new Route("POST", "/console/sign-in", null);

  @Inject BeanManager beans;
  @Inject Router router;
  @Inject UserSessions sessions;
  TestOidcIssuer issuer;

  private List<Route> routes;

  /** With no role, it is for admins of every namespace. */
  record Route(String method, String template, Role role) {
    boolean isOpen() {
      return template.matches(
          "/q/(metrics|health(/(live|ready|started))?)|/|/console/(sign-in|sign-out|oidc/(start|callback)|assets/.*)|/api/v1/log(in|out)");
    }

    /** It changes nothing but the caller's own sessions. */
    boolean isPersonal() {
      return template.equals("/console/cli-login");
    }

    boolean isConsole() {
      return template.startsWith("/console");
    }

    boolean isSigned() {
      return template.startsWith("/api/v1/webhooks/");
    }

    boolean namesANamespace() {
      return template.contains("{namespace}");
    }

    String path() {
      return template
          .replace("{namespace}", "team")
          .replace("{plural}", "applications")
          .replace("{verb}", "sync")
          .replaceAll("\\{[^}]*}", "absent");
    }
  }

  @BeforeEach
  void findRoutes() {
    namespace = "team";
    routes = Stream.concat(restRoutes(), vertxRoutes(router, "")).distinct().toList();
  }

  @Test
  void findsRoutesOfEachSort() {
    assertThat(routes)
        .extracting(route -> route.method() + " " + route.template())
        .contains(
            "POST /api/v1/apply",
            "DELETE /api/v1/sessions",
            "GET /api/v1/namespaces/{namespace}/{plural}?watch=true",
            "GET /api/v1/{plural}",
            "GET /api/v1/{plural}?watch=true",
            "POST /console/namespaces/{namespace}/{plural}/{name}/actions/{verb}",
            "GET /api/v1/metrics",
            "GET /q/openapi",
            "GET /q/metrics");
  }

  @Test
  void writesNeedAnOperatorAndWhatIsSensitiveAnAdmin() {
    assertThat(routes)
        .filteredOn(
            route -> !route.method().equals("GET") && !route.isOpen() && !route.isPersonal())
        .noneMatch(route -> route.role() == Role.VIEWER);
    assertThat(routes)
        .filteredOn(route -> route.template().matches(".*(talosconfig|/tokens.*|/audit|/sessions)"))
        .hasSizeGreaterThan(2)
        .allMatch(route -> route.role() == null || route.role() == Role.ADMIN);
  }

  @Test
  void noTokenAWrongOneAndAnExpiredOneGetOnlyHealthMetricsAndTheSignIn() {
    String expired =
        issuer.sign(
            issuer.claims("platform").claim("exp", Instant.now().minusSeconds(1).getEpochSecond()));
    String expiredNamed = newToken("{name: over, role: admin, alsoIn: ['*'], ttl: 1ms}");
    SoftAssertions softly = new SoftAssertions();
    for (Route route : routes) {
      for (String token : Arrays.asList(null, "wrong", expired, expiredNamed)) {
        softly
            .assertThat(attempt(route, token, "").status() == 401)
            .as("%s is refused with %s", route, token)
            .isEqualTo(!route.isOpen() || route.equals(SIGN_IN));
      }
    }
    softly.assertAll();
  }

  @Test
  void theMetricsTokenOpensOnlyTheMetrics() {
    assertThat(guarded())
        .filteredOn(route -> attempt(route, METRICS_TOKEN, "").status() != 401)
        .extracting(Route::template)
        .containsExactly("/api/v1/metrics");
  }

  @Test
  void eachRoleGetsItsRoutesAndNoOthers() {
    SoftAssertions softly = new SoftAssertions();
    for (Role role : Role.values()) {
      String named = newToken("{name: %1$s, role: %1$s}".formatted(role.wireName()));
      for (String token : List.of(named, issuer.sign(issuer.claims(role.wireName())))) {
        expect(softly, token, role, route -> route.role() != null && role.includes(route.role()));
      }
    }
    expect(softly, issuer.sign(issuer.claims("platform")), "admin everywhere", route -> true);
    expect(softly, RealServers.TOKEN, "root", route -> true);
    expect(softly, issuer.sign(issuer.claims("strangers")), "no role", route -> false);
    softly.assertAll();
  }

  @Test
  void anAdminOfAnotherNamespaceChangesAndSeesNothingOfThisOne() {
    apply(application("hidden-one", "a"));
    String trail = get("audit").text();
    String neighbour = issuer.sign(issuer.claims("neighbour"));
    SoftAssertions softly = new SoftAssertions();
    for (Route route : guarded()) {
      boolean reads = route.method().equals("GET");
      Answer answer = attempt(route, neighbour, reads ? "" : application("hidden-one", "b"));
      if (route.namesANamespace() || (!reads && !route.isPersonal())) {
        softly.assertThat(answer.status()).as("%s", route).isEqualTo(403);
      } else {
        softly.assertThat(answer.text()).as("%s", route).doesNotContain("hidden-one");
      }
    }
    softly.assertAll();
    assertThat(get("audit").text()).isEqualTo(trail);
  }

  private void expect(SoftAssertions softly, String token, Object who, Predicate<Route> allowed) {
    for (Route route : guarded()) {
      // With no body and no such resource, a request that gets in changes nothing.
      Answer answer = attempt(route, token, "");
      var status = softly.assertThat(answer.status()).as("%s as %s: %s", route, who, answer);
      if (allowed.test(route)) {
        status.isNotIn(401, 403).isLessThan(500);
        if (route.role() != null) {
          softly
              .assertThat(answer.text().contains("no route takes"))
              .as("another route hides %s", route)
              .isFalse();
        }
      } else {
        status.isEqualTo(403);
      }
    }
  }

  private List<Route> guarded() {
    return routes.stream().filter(route -> !route.isOpen() && !route.isSigned()).toList();
  }

  private Answer attempt(Route route, String token, String body) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(root.resolve(route.path()))
            .method(route.method(), HttpRequest.BodyPublishers.ofString(body));
    if (route.isConsole()) {
      request.header("HX-Request", "true");
    }
    if (token == null) {
      return send(request);
    }
    return send(
        route.isConsole()
            ? request.header("Cookie", "slipway=" + sessions.begin("user:tester", token, null))
            : request.header("Authorization", "Bearer " + token));
  }

  private Stream<Route> restRoutes() {
    return beans.getBeans(Object.class, Any.Literal.INSTANCE).stream()
        .map(Bean::getBeanClass)
        .distinct()
        .filter(type -> type.isAnnotationPresent(Path.class))
        .flatMap(type -> Arrays.stream(type.getDeclaredMethods()))
        .flatMap(EveryRouteTest::routesOf);
  }

  private static Stream<Route> routesOf(Method method) {
    RequiresRole needs = method.getAnnotation(RequiresRole.class);
    String template = (pathOf(method.getDeclaringClass()) + pathOf(method)).replace("//", "/");
    return Arrays.stream(method.getAnnotations())
        .map(annotation -> annotation.annotationType().getAnnotation(HttpMethod.class))
        .filter(Objects::nonNull)
        .map(verb -> new Route(verb.value(), template, needs == null ? null : needs.value()));
  }

  private static String pathOf(AnnotatedElement element) {
    Path path = element.getAnnotation(Path.class);
    return path == null ? "" : "/" + path.value().replaceAll("^/|/$", "");
  }

  /** Those that are set on the router itself: the watches, and Quarkus' own. */
  private static Stream<Route> vertxRoutes(Router router, String prefix) {
    List<Route> found = new ArrayList<>();
    for (io.vertx.ext.web.Route route : router.getRoutes()) {
      String path = Objects.requireNonNullElse(route.getPath(), "").replaceAll("/$", "");
      String template = prefix + path.replaceAll(":(\\w+)", "{$1}");
      if (route.getSubRouter() != null) {
        vertxRoutes(route.getSubRouter(), template).forEach(found::add);
      } else if (!path.isEmpty()) {
        Objects.requireNonNullElse(route.methods(), Set.of(io.vertx.core.http.HttpMethod.GET))
            .forEach(method -> found.add(vertxRoute(method.name(), template)));
      }
    }
    return found.stream();
  }

  private static Route vertxRoute(String method, String template) {
    if (template.startsWith("/api/v1/") && method.equals("GET")) {
      return new Route(method, template + "?watch=true", Role.VIEWER);
    }
    return new Route(method, template, template.startsWith("/q/openapi") ? Role.VIEWER : null);
  }
}
