/** Pure decisions on what a running node changes next, and on whose turn it is. */
@NullMarked
package dev.slipway.talos.change;

import org.jspecify.annotations.NullMarked;
