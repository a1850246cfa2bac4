import { mount } from "svelte";
import App from "./app/App.svelte";
import "./design/base.css";
import { fontsLoaded } from "./design/fonts";
import { sessionList } from "./sessions/list.svelte";
import { followTheme } from "./settings/theme.svelte";

followTheme();
sessionList.watch();
void fontsLoaded().then(() => mount(App, { target: document.body }));
