package dev.slipway.gateway.console;

import dev.slipway.common.startup.ServiceStarter;
import dev.slipway.gateway.access.Callers;
import dev.slipway.gateway.console.view.PageFrame;
import dev.slipway.model.Digests;
import io.quarkus.qute.TemplateInstance;
import jakarta.inject.Singleton;
import jakarta.ws.rs.core.Response;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Answers for a page that polls: with the page, or with 204 while the browser has it already. */
@Singleton
class LivePages {
  private final Callers callers;
  private final ServiceStarter starter;

  LivePages(Callers callers, ServiceStarter starter) {
    this.callers = callers;
    this.starter = starter;
  }

  /**
   * @param path the page's own address, with its query
   * @param contentVersion changes whenever what the page shows does
   * @param seen the page version that the browser has
   */
  Response answer(
      String title,
      String path,
      String contentVersion,
      @Nullable String seen,
      Function<PageFrame, TemplateInstance> render) {
    Optional<String> trouble = starter.troubles().getOrDefault("gateway", Optional.empty());
    String version = Digests.of(List.of(contentVersion, trouble.orElse(""))).substring(0, 16);
    return version.equals(seen)
        ? Response.noContent().build()
        : HtmlResponses.of(
            render.apply(
                new PageFrame(
                    title, path, callers.current().name(), version, trouble.orElse(null))));
  }
}
