/** What programs are written against, and which changes of it break them. */
@NullMarked
package dev.slipway.compatibility.surface;

import org.jspecify.annotations.NullMarked;
