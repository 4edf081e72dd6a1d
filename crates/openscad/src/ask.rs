//! Taking a node from OpenSCAD's answers, or noting that it has yet to be asked.

use crate::{
    answer::{Answer, Question},
    error::Fault,
    parse::Node,
    piece::Piece,
    placement::rounding_of,
    region::Region,
    walk::Builder,
};

impl<'a> Builder<'a> {
    pub fn ask_for_solid(&mut self, node: &'a Node<'a>) -> Result<Option<Piece>, Fault> {
        let Some(Answer { points, faces, .. }) = self.ask(node, false) else { return Ok(None) };
        self.budget.spend(faces.len() as f64, node)?;
        Ok(Piece::polyhedron(points.clone(), faces, self.smooth))
    }

    pub fn ask_for_region(&mut self, node: &'a Node<'a>) -> Result<Region, Fault> {
        let Some(Answer { outlines, .. }) = self.ask(node, true) else {
            return Ok(Region::default());
        };
        let corners = outlines.iter().flatten();
        self.budget.spend(corners.clone().count() as f64, node)?;
        Ok(Region::even_odd(outlines, corners.map(|it| rounding_of(it)).fold(0.0, f64::max)))
    }

    fn ask(&mut self, node: &'a Node<'a>, is_flat: bool) -> Option<&'a Answer> {
        let question = Question { node, is_flat };
        let answer = self.answers.get(&question.key());
        self.questions.extend(answer.is_none().then_some(question));
        answer
    }
}
