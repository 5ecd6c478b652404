package dev.slipway.gateway.console.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.slipway.gateway.read.Namespaces;
import dev.slipway.gateway.read.ReadScope;
import dev.slipway.gateway.read.ResourceFilter;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.model.Kind;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The address of a list: its kind, search, filters and page. */
public record ListQuery(Kind<?, ?> kind, Map<String, String> parameters) {
  private static final List<String> PARAMETERS =
      List.of("q", "namespace", "state", "cluster", "zone", "labels", "page");

  public static ListQuery of(Kind<?, ?> kind) {
    return new ListQuery(kind, Map.of());
  }

  public static ListQuery of(Kind<?, ?> kind, Function<String, @Nullable String> given) {
    ListQuery query = of(kind);
    for (String name : PARAMETERS) {
      String value = given.apply(name);
      query = value == null ? query : query.with(name, value.strip());
    }
    return query;
  }

  /** Empty if the parameter is left out. */
  public String value(String name) {
    return parameters.getOrDefault(name, "");
  }

  /** The kind's plural, in the kind's own capitals. */
  public String title() {
    int stem = kind.name().length() - 1;
    return kind.name().substring(0, stem) + kind.plural().substring(stem);
  }

  public String href() {
    String query =
        PARAMETERS.stream()
            .filter(parameters::containsKey)
            .map(name -> name + "=" + URLEncoder.encode(value(name), UTF_8))
            .collect(joining("&"));
    return path() + (query.isEmpty() ? "" : "?" + query);
  }

  public String path() {
    return "/console/" + kind.plural();
  }

  public boolean filtered() {
    return !onPage(1).parameters.isEmpty();
  }

  /** The first page with one parameter changed. An empty value removes it. */
  public ListQuery with(String name, String value) {
    Map<String, String> changed = new HashMap<>(parameters);
    changed.remove("page");
    changed.put(name, value);
    changed.remove(name, "");
    return new ListQuery(kind, Map.copyOf(changed));
  }

  ListQuery in(ListState state) {
    return with("state", state.word());
  }

  ListQuery onPage(int page) {
    return with("page", page == 1 ? "" : Integer.toString(page));
  }

  /** Counts from 1. Refuses what is no page number. */
  int page() {
    String page = parameters.getOrDefault("page", "1");
    if (!page.matches("[1-9]\\d{0,6}")) {
      throw Refusal.badRequest("page: must be a whole number from 1 to 9999999");
    }
    return Integer.parseInt(page);
  }

  /** Refuses a malformed filter. A namespace that is not readable is as good as empty. */
  ResourceFilter filter(Namespaces readable) {
    String namespace = value("namespace");
    return new ResourceFilter(
        namespace.isEmpty() ? readable : readable.narrowedTo(namespace),
        ListState.named(value("state")).orElseThrow(ListQuery::unknownState).covers(),
        value("q").toLowerCase(Locale.ROOT),
        ReadScope.selectorOf("labels", value("labels")),
        value("cluster"),
        value("zone"));
  }

  private static Refusal unknownState() {
    return Refusal.badRequest(
        Arrays.stream(ListState.values())
            .skip(1)
            .map(ListState::word)
            .collect(joining(", ", "state: must be one of ", "")));
  }
}
