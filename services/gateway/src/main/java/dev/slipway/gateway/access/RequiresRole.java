package dev.slipway.gateway.access;

import dev.slipway.model.access.Role;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * The role that a route needs in the {@code {namespace}} of its path. Where the path has none, the
 * role in any namespace will do, and the route must check each namespace that it touches.
 *
 * <p>A route without this is only for admins of every namespace.
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface RequiresRole {
  Role value();
}
