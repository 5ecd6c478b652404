package dev.slipway.gateway.console.view;

import dev.slipway.common.table.ClusterId;
import dev.slipway.gateway.read.IndexedResource;
import dev.slipway.gateway.read.VisibleResources;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes links of the names on one resource's page. */
public final class PageLinks {
  /** Such as "Machine edge-cp-1", "cluster platform/edge" or "Host/default/r1-s4". */
  private static final Pattern MENTION =
      Pattern.compile(
          "\\b(?i:(%s))[ /](?:([a-z0-9-]+)/)?([a-z0-9](?:[a-z0-9.-]*[a-z0-9])?)"
              .formatted(String.join("|", Kinds.names())));

  private final ResourceKey page;
  private final VisibleResources visible;

  public PageLinks(ResourceKey page, VisibleResources visible) {
    this.page = page;
    this.visible = visible;
  }

  public PageLink to(ResourceKey key) {
    return new PageLink(nameOf(key), hrefOf(key));
  }

  /** For a name in the page's namespace. */
  public PageLink named(String kind, String name) {
    return to(new ResourceKey(kind, page.namespace(), name));
  }

  /** For a Node of the page's cluster, which has the name of its Machine. */
  public PageLink node(String name) {
    ClusterId cluster = visible.find(page).map(IndexedResource::cluster).orElse(null);
    ResourceKey machine =
        Kinds.MACHINE.key(cluster == null ? page.namespace() : cluster.namespace(), name);
    return new PageLink(name, hrefOf(machine));
  }

  /** A message in pieces, with a link wherever it names another resource. */
  public List<PageLink> linksIn(String message) {
    List<PageLink> pieces = new ArrayList<>();
    Matcher mention = MENTION.matcher(message);
    int done = 0;
    for (int from = 0; mention.find(from); ) {
      String namespace = Objects.requireNonNullElse(mention.group(2), page.namespace());
      String href =
          hrefOf(Kinds.typed(mention.group(1)).orElseThrow().key(namespace, mention.group(3)));
      from = href == null ? mention.end(1) : mention.end();
      if (href != null) {
        int name = mention.end(1) + 1;
        pieces.add(new PageLink(message.substring(done, name), null));
        pieces.add(new PageLink(message.substring(name, from), href));
        done = from;
      }
    }
    pieces.add(new PageLink(message.substring(done), null));
    return pieces;
  }

  /** A Cluster's key also finds an ExternalCluster, since the two kinds share their names. */
  Optional<Resource> find(ResourceKey key) {
    Optional<IndexedResource> found = visible.find(key);
    if (found.isEmpty() && key.kind().equals(Kinds.CLUSTER.name())) {
      found = visible.find(Kinds.EXTERNAL_CLUSTER.key(key.namespace(), key.name()));
    }
    return found.map(IndexedResource::resource);
  }

  private String nameOf(ResourceKey key) {
    return key.namespace().equals(page.namespace())
        ? key.name()
        : key.namespace() + "/" + key.name();
  }

  private @Nullable String hrefOf(ResourceKey key) {
    return find(key)
        .map(Resource::key)
        .filter(found -> !found.equals(page))
        .map(ResourceSummary::hrefOf)
        .orElse(null);
  }
}
