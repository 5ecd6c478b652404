package dev.slipway.gateway.console;

import io.quarkus.qute.TemplateInstance;
import jakarta.ws.rs.core.Response;
import java.util.Map;

/** Sends pages, with a Content-Security-Policy that allows only the gateway's own files. */
final class HtmlResponses {
  private static final Map<String, String> HEADERS =
      Map.of(
          "Content-Type", "text/html;charset=UTF-8",
          "Content-Security-Policy",
              "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
          "Cache-Control", "no-store");

  private HtmlResponses() {}

  static Response of(TemplateInstance page) {
    Response.ResponseBuilder response = Response.ok(page.render());
    HEADERS.forEach(response::header);
    return response.build();
  }

  /** For console.js, which shows it as text. */
  static Response text(String text) {
    return Response.ok(text, "text/plain;charset=UTF-8").build();
  }
}
