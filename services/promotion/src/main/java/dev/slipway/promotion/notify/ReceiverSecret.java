package dev.slipway.promotion.notify;

import dev.slipway.model.Digests;
import dev.slipway.model.Json;
import java.net.URI;
import java.net.http.HttpRequest;
import java.util.Map;
import java.util.Optional;

/** The keys of a Secret that says where to post. It is no record, so that it prints no value. */
public final class ReceiverSecret {
  private final Map<String, String> values;

  public ReceiverSecret(Map<String, String> values) {
    this.values = Map.copyOf(values);
  }

  public static HttpRequest.Builder jsonPost(URI url, Object body) {
    return HttpRequest.newBuilder(url)
        .header("Content-Type", "application/json")
        .header("User-Agent", "slipway")
        .POST(HttpRequest.BodyPublishers.ofString(Json.text(body)));
  }

  public Optional<String> find(String key) {
    return Optional.ofNullable(values.get(key)).map(String::strip).filter(text -> !text.isEmpty());
  }

  public String require(String key) {
    return find(key).orElseThrow(() -> new UnusableSecret("the Secret has no key " + key));
  }

  public URI url() {
    try {
      return HttpRequest.newBuilder(URI.create(require("url"))).build().uri();
    } catch (IllegalArgumentException e) {
      throw new UnusableSecret("url is not an http or https URL");
    }
  }

  /** Changes when a value does. */
  public String digest() {
    return Digests.of(values);
  }
}
