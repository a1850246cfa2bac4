import { mount } from "svelte";
import App from "./app/App.svelte";
import "./design/base.css";
import { fontsLoaded } from "./design/fonts";
import { followTheme } from "./settings/theme.svelte";

followTheme();
void fontsLoaded().then(() => mount(App, { target: document.body }));
