package dev.slipway.gateway.console.view;

import dev.slipway.model.Kind;
import dev.slipway.model.kinds.Kinds;
import io.quarkus.qute.TemplateExtension;
import java.util.Comparator;
import java.util.List;

/** The links at the top of every page: to the kinds that people look at most, and to the others. */
public record Navigation(List<Entry> main, List<Entry> others) {
  /** A link, and whether it leads to the page that is open. */
  public record Entry(String title, String href, boolean current) {}

  private static final List<Kind<?, ?>> MAIN =
      List.of(Kinds.APPLICATION, Kinds.CLUSTER, Kinds.HOST);

  @TemplateExtension
  static Navigation navigation(PageFrame frame) {
    return new Navigation(
        MAIN.stream().map(kind -> entry(kind, frame)).toList(),
        Kinds.ALL.stream()
            .filter(kind -> !MAIN.contains(kind))
            .map(kind -> entry(kind, frame))
            .sorted(Comparator.comparing(Entry::title))
            .toList());
  }

  private static Entry entry(Kind<?, ?> kind, PageFrame frame) {
    ListQuery list = ListQuery.of(kind);
    return new Entry(list.title(), list.path(), (frame.path() + "?").startsWith(list.path() + "?"));
  }
}
