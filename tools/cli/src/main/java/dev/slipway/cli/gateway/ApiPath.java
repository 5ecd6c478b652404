package dev.slipway.cli.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.model.Action;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import java.net.URLEncoder;
import org.jspecify.annotations.Nullable;

/** A path and query under the API's root. Whatever is added to it is encoded. */
public record ApiPath(String path, String query) {
  public static final ApiPath ROOT = new ApiPath("/api/v1", "");

  public static ApiPath apply() {
    return ROOT.at("apply");
  }

  public static ApiPath diff() {
    return ROOT.at("diff");
  }

  public static ApiPath of(Kind<?, ?> kind, String namespace) {
    return in(namespace).at(kind.plural());
  }

  /** Of one namespace, or with null of all that the caller may read. */
  public static ApiPath collection(String name, @Nullable String namespace) {
    return (namespace == null ? ROOT : in(namespace)).at(name);
  }

  public static ApiPath action(ResourceKey key, Action.Verb verb) {
    return listing(key).at(key.name()).at("actions").at(verb.wireName());
  }

  /** The list that holds this resource. */
  public static ApiPath listing(ResourceKey key) {
    return of(Kinds.named(key.kind()).orElseThrow(), key.namespace());
  }

  public static ApiPath in(String namespace) {
    return ROOT.at("namespaces").at(namespace);
  }

  public ApiPath at(String segment) {
    return new ApiPath(path + "/" + encode(segment), query);
  }

  public ApiPath with(String parameter, Object value) {
    return new ApiPath(
        path, query + (query.isEmpty() ? "?" : "&") + parameter + "=" + encode(value.toString()));
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  @Override
  public String toString() {
    return path + query;
  }
}
