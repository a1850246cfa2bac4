<main>Holdfast</main>
