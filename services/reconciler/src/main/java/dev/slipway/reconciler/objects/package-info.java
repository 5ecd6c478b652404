/** Tells a person who looks at an Application how its objects and their Pods fare. */
@NullMarked
package dev.slipway.reconciler.objects;

import org.jspecify.annotations.NullMarked;
