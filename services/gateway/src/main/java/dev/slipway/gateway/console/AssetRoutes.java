package dev.slipway.gateway.console;

import static java.util.Objects.requireNonNull;

import dev.slipway.gateway.request.Refusal;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Properties;
import org.eclipse.microprofile.openapi.annotations.Operation;

/** Serves the console's static files. They need no token, since the sign-in page loads them. */
@Path("/console/assets")
public class AssetRoutes {
  private record Asset(String resource, String type) {}

  private static final Map<String, Asset> ASSETS =
      Map.of(
          "console.css", new Asset("console/console.css", "text/css;charset=UTF-8"),
          "lists.css", new Asset("console/lists.css", "text/css;charset=UTF-8"),
          "console.js", new Asset("console/console.js", "text/javascript"),
          "morph.js", new Asset("console/morph.js", "text/javascript"),
          "icon.svg", new Asset("console/icon.svg", "image/svg+xml"),
          "sign-in.css", new Asset("console/sign-in.css", "text/css;charset=UTF-8"),
          "htmx.js", new Asset(htmxInItsJar(), "text/javascript"));

  @GET
  @Path("{name}")
  @Operation(hidden = true)
  public Response asset(String name) throws IOException {
    Asset asset = ASSETS.get(name);
    if (asset == null) {
      throw Refusal.notFound("the console has no such file");
    }
    try (InputStream content = open(asset.resource())) {
      return Response.ok(content.readAllBytes(), asset.type())
          .header("Cache-Control", "max-age=300")
          .build();
    }
  }

  private static String htmxInItsJar() {
    Properties jar = new Properties();
    try (InputStream content = open("META-INF/maven/org.webjars.npm/htmx.org/pom.properties")) {
      jar.load(content);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return "META-INF/resources/webjars/htmx.org/%s/dist/htmx.min.js"
        .formatted(jar.getProperty("version"));
  }

  private static InputStream open(String resource) {
    return requireNonNull(
        Thread.currentThread().getContextClassLoader().getResourceAsStream(resource), resource);
  }
}
