/** build.js puts this in. ruddle/lite has no guests, and so shares no folder. */
declare const BUILD: { readonly name: string; readonly hasGuests: boolean };
